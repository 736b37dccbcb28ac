/** What the user asked for: settings and hints. Touches nothing else. */
package dev.propolis.control;
