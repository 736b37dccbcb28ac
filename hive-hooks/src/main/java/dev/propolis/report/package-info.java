/** The decision record, as text and as JSON. Touches nothing else. */
package dev.propolis.report;
