/**
 * Plan rewrites, one a file. Uses Calcite, {@code plan}, {@code share} and {@code cost}; does no
 * I/O.
 */
package dev.propolis.rules;
