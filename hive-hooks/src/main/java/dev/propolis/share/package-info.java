/**
 * Repeats, their consumers' needs, the covering plan and the choice to store it. Touches Calcite,
 * {@code plan} and {@code cost}.
 */
package dev.propolis.share;
