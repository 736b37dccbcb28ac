package dev.propolis.cli.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.io.input.BOMInputStream;

/** A file of statements, split as Beeline splits it. */
public record Script(String name, List<Script.Entry> entries) {
  /** A quoted text, a comment, or any one other character. An unclosed quote runs to the end. */
  private static final Pattern TOKEN =
      Pattern.compile(
          "'(?:[^'\\\\]++|\\\\.)*+'?|\"(?:[^\"\\\\]++|\\\\.)*+\"?|`[^`]*+`?|--[^\\n"
              + "]*+|/\\*.*?\\*/|.",
          Pattern.DOTALL);

  /**
   * One statement.
   *
   * @param comments the line comments in and before it, without their dashes
   */
  public record Entry(String sql, int line, List<String> comments) {
    /** The first word after any block comments and brackets, in lower case. */
    public String keyword() {
      return sql.replaceFirst("(?s)^(?:/\\*.*?\\*/|[\\s(])*+", "")
          .split("\\W", 2)[0]
          .toLowerCase(Locale.ROOT);
    }
  }

  public static Script read(Path file) throws IOException {
    try (InputStream in = BOMInputStream.builder().setPath(file).get()) {
      return parse(file.toString(), new String(in.readAllBytes(), UTF_8));
    }
  }

  public static Script parse(String name, String text) {
    List<Entry> entries = new ArrayList<>();
    StringBuilder sql = new StringBuilder();
    List<String> comments = new ArrayList<>();
    boolean hasCode = false;
    int line = 1;
    int start = 1;
    Matcher tokens = TOKEN.matcher(text.lines().collect(joining("\n")));
    while (tokens.find()) {
      String token = tokens.group();
      if (token.equals(";")) {
        if (hasCode) {
          entries.add(new Entry(sql.toString().strip(), start, List.copyOf(comments)));
        }
        sql.setLength(0);
        comments.clear();
        hasCode = false;
      } else if (token.startsWith("--")) {
        comments.add(token.substring(2).strip());
      } else {
        sql.append(token);
        start = hasCode ? start : line;
        hasCode |= !token.isBlank() && !token.startsWith("/*");
      }
      line += (int) token.chars().filter(c -> c == '\n').count();
    }
    if (hasCode) {
      entries.add(new Entry(sql.toString().strip(), start, List.copyOf(comments)));
    }
    return new Script(name, entries);
  }

  /** The file itself, or the SQL files in and below a folder, in order of name. */
  public static List<Path> files(Path fileOrFolder) throws IOException {
    if (!Files.isDirectory(fileOrFolder)) {
      return List.of(fileOrFolder);
    }
    try (Stream<Path> files = Files.walk(fileOrFolder)) {
      return files
          .filter(Files::isRegularFile)
          .filter(file -> file.toString().matches("(?i).*\\.(sql|hql|q)"))
          .sorted()
          .toList();
    }
  }

  /** The scripts that a user named; a folder without any is a mistake. */
  public static List<Path> files(List<Path> filesOrFolders) throws IOException {
    List<Path> all = new ArrayList<>();
    for (Path input : filesOrFolders) {
      List<Path> found = files(input);
      if (found.isEmpty()) {
        throw new IOException(input + " holds no file that ends in .sql, .hql or .q");
      }
      all.addAll(found);
    }
    return all;
  }
}
