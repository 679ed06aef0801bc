package dev.repeatlimit.processor.diagnostic;

/** Aborts the check of one value. {@link DiagnosticList#check} adds the source location. */
public final class ValidationException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final DiagnosticCode code;
  private final String text;

  public ValidationException(DiagnosticCode code, Object... arguments) {
    String message = code.format(arguments);
    super(message, null, false, false);
    this.code = code;
    this.text = message;
  }

  DiagnosticCode getCode() {
    return code;
  }

  /** Returns the formatted message, which is never null. */
  public String getText() {
    return text;
  }
}
