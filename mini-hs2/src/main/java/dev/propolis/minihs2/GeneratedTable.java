package dev.propolis.minihs2;

import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * One table of a data set.
 *
 * @param columns each column's name and type, as in CREATE TABLE
 * @param lines the rows, with {@code |} between values and nothing for NULL
 */
record GeneratedTable(String name, List<String> columns, Supplier<Stream<String>> lines) {}
