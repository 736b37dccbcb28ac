/** Checks that each decision flips where the measured times cross. */
package dev.propolis.cli.sweep;
