/** The commands of {@code scripts/propolis}. They reach Hive and the plug-in through JDBC alone. */
package dev.propolis.cli;
