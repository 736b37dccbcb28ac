/**
 * Runs a user's scripts with and without Propolis, in scratch databases, and reports what differs.
 */
package dev.propolis.cli.compare;
