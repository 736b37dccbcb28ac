/** The hook, and the order of the phases. May touch every other package. */
package dev.propolis;
