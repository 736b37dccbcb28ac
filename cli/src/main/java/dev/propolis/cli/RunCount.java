package dev.propolis.cli;

import org.apache.commons.lang3.math.NumberUtils;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads the value of {@code --runs}. */
final class RunCount implements ITypeConverter<Integer> {
  @Override
  public Integer convert(String text) {
    int runs = NumberUtils.toInt(text);
    if (runs < 1) {
      throw new TypeConversionException("'" + text + "' is not a whole number above 0");
    }
    return runs;
  }
}
