/**
 * Rows, widths and seconds. Touches Calcite and {@code plan}; statistics come through an interface.
 */
package dev.propolis.cost;
