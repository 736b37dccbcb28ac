package dev.propolis.plan;

import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexOver;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.type.SqlTypeUtil;

/**
 * The built-in functions that are known to return NULL, not throw, on input that they cannot
 * handle, each with its cost in comparisons. Any other function may fail.
 */
public final class Functions {
  private static final Map<String, Integer> WEIGHTS = new HashMap<>();
  private static final Set<String> TAKE_A_PATTERN =
      names("rlike regexp regexp_replace regexp_extract split");
  private static final Set<String> PURE_TABLE_FUNCTIONS =
      names("explode posexplode inline stack json_tuple parse_url_tuple replicate_rows lateral");
  private static final Set<String> ASSERTIONS =
      names("assert_true assert_true_oom sq_count_check enforce_constraint");
  private static final Set<String> IGNORE_NULLS =
      names("sum count min max avg stddev_pop stddev_samp var_pop var_samp");
  private static final Set<String> OTHER_SAFE_AGGREGATES =
      names(
          "grouping__id row_number rank dense_rank percent_rank cume_dist ntile lag lead"
              + " first_value last_value collect_set collect_list corr covar_pop covar_samp");

  static {
    // Measured on Hive 4.0.1, vectorized: a comparison 4 ns, CASE 8, upper and trim 40 each,
    // regexp_replace 220, sha2 350, md5 200, get_json_object 900. The rest are guesses by likeness.
    weigh(1, "= <> < <= > >= and or not + - in between grouping isnull isnotnull");
    weigh(2, "* % mod div /int abs case cast floor ceil sign negative positive pmod & | ^ ~");
    weigh(4, "coalesce nvl nullif / round bround greatest least size index row array map");
    weigh(
        4,
        "sqrt power exp ln log log2 log10 sin cos tan named_struct char_length character_length");
    weigh(
        10, "upper lower trim ltrim rtrim substr substring concat || like instr locate ascii hash");
    weigh(10, "year quarter month week day hour minute second extract datediff date_add date_sub");
    weigh(10, "to_date dayofweek array_contains current_date current_timestamp");
    weigh(30, "concat_ws lpad rpad reverse replace translate initcap hex unhex crc32 murmur_hash");
    weigh(30, "add_months months_between last_day trunc substring_index array_remove");
    weigh(50, "md5");
    weigh(80, "rlike regexp regexp_replace regexp_extract split str_to_map soundex");
    weigh(120, "sha sha1 sha2 levenshtein parse_url");
    weigh(220, "get_json_object");
  }

  private Functions() {}

  /** The cost of one call in comparisons, if the function is known. */
  public static OptionalInt weight(RexCall call) {
    if (call.isA(SqlKind.CAST) && isText(call) != isText(call.getOperands().get(0))) {
      return OptionalInt.of(15);
    }
    if (call.getOperator().getName().startsWith("IS ")) {
      return OptionalInt.of(1);
    }
    Integer weight = WEIGHTS.get(name(call.getOperator()));
    return weight == null ? OptionalInt.empty() : OptionalInt.of(weight);
  }

  /** Whether the call itself, apart from its operands, could throw on some row. */
  static boolean mayFail(RexCall call) {
    String name = name(call.getOperator());
    if (call instanceof RexOver) {
      return aggregateMayFail(call.getOperator());
    }
    if (name.equals("str_to_map")) {
      // Both of its delimiters are patterns.
      return !call.getOperands().stream()
          .skip(1)
          .allMatch(delimiter -> hasSoundPattern(name, Arrays.asList(call, delimiter)));
    }
    if (TAKE_A_PATTERN.contains(name)) {
      return !hasSoundPattern(name, call.getOperands());
    }
    return !weight(call).isPresent() && !PURE_TABLE_FUNCTIONS.contains(name);
  }

  public static boolean aggregateMayFail(SqlOperator function) {
    return !ignoresNulls(function) && !OTHER_SAFE_AGGREGATES.contains(name(function));
  }

  public static boolean ignoresNulls(SqlOperator aggregate) {
    return IGNORE_NULLS.contains(name(aggregate));
  }

  public static boolean ignoresDuplicates(AggregateCall call) {
    SqlKind kind = call.getAggregation().getKind();
    return call.isDistinct() || kind == SqlKind.MIN || kind == SqlKind.MAX;
  }

  /** Hive marks every table function as not deterministic, its own pure ones too. */
  static boolean isDeterministic(SqlOperator function) {
    return function.isDeterministic() || PURE_TABLE_FUNCTIONS.contains(name(function));
  }

  static boolean isAssertion(SqlOperator function) {
    return ASSERTIONS.contains(name(function));
  }

  public static String name(SqlOperator function) {
    return function.getName().toLowerCase(Locale.ROOT);
  }

  private static boolean hasSoundPattern(String name, List<RexNode> operands) {
    if (!operands.stream().skip(1).allMatch(Exprs::isValue) || !isText(operands.get(1))) {
      return false;
    }
    int groups;
    try {
      groups = Pattern.compile(RexLiteral.stringValue(operands.get(1))).matcher("").groupCount();
    } catch (PatternSyntaxException e) {
      return false;
    }
    if (name.equals("regexp_extract")) {
      double group = operands.size() > 2 ? Exprs.number(operands.get(2)) : 1;
      return group >= 0 && group <= groups;
    }
    if (name.equals("regexp_replace")) {
      // A replacement fails on a group that the pattern lacks, or on a stray backslash.
      String replacement = isText(operands.get(2)) ? RexLiteral.stringValue(operands.get(2)) : "$";
      return replacement.matches("([^$\\\\]|\\\\.|\\$[0-" + Math.min(groups, 9) + "])*");
    }
    return true;
  }

  private static boolean isText(RexNode expression) {
    return SqlTypeUtil.isCharacter(expression.getType());
  }

  private static void weigh(int weight, String functions) {
    names(functions).forEach(name -> WEIGHTS.put(name, weight));
  }

  private static Set<String> names(String words) {
    return new HashSet<>(Arrays.asList(words.split(" ", -1)));
  }
}
