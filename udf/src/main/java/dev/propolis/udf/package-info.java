/**
 * SQL functions for looking at decisions and checking results. Touches only Hive's function
 * interfaces.
 */
package dev.propolis.udf;
