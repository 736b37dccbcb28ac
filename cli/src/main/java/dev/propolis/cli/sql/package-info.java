/** Scripts, connections, results and decision records, as a JDBC client sees them. */
package dev.propolis.cli.sql;
