/**
 * The seam to Hive: the analyzer, all reflection, statistics and tasks. The only package that
 * touches Hive's internals.
 */
package dev.propolis.hive;
