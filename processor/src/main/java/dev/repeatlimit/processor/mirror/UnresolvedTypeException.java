package dev.repeatlimit.processor.mirror;

/** Signals a type that does not exist in this round. Another processor may still generate it. */
public final class UnresolvedTypeException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final String typeName;

  public UnresolvedTypeException(String typeName) {
    super(typeName + " is not resolved", null, false, false);
    this.typeName = typeName;
  }

  public String getTypeName() {
    return typeName;
  }
}
