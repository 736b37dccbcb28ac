package dev.propolis.control;

/** A setting holds a value that it cannot have. The message lists those that it can. */
public final class BadSettingException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public BadSettingException(String setting, String value, String expected) {
    super("Propolis: " + setting + " cannot be '" + value + "'. Valid: " + expected + ".");
  }
}
