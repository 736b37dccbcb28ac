/**
 * A real HiveServer2 in a JVM of its own, and benchmark data for it. Knows nothing of the plug-in.
 */
package dev.propolis.minihs2;
