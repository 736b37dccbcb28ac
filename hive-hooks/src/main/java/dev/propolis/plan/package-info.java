/** Reading and building Calcite plans. Touches Calcite and Hive's node classes; does no I/O. */
package dev.propolis.plan;
