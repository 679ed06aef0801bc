package dev.repeatlimit.processor.expression;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The syntax tree of key paths and success conditions. */
public final class Syntax {
  private Syntax() {}

  public sealed interface Atom {}

  public enum LiteralKind {
    TEXT,
    NUMBER,
    BOOLEAN,
    NULL
  }

  public record Literal(LiteralKind kind, String text) implements Atom {}

  /** Starts at the variable {@code #root}, or at the type {@code T(root)}. */
  public record Path(String root, boolean isStatic, List<Step> steps) implements Atom {}

  /** A property, a call or an index, after {@code ?.} if it is null-safe. */
  public record Step(String name, boolean isCall, @Nullable Literal index, boolean nullSafe) {}

  /** Alternatives joined by {@code ?:}. */
  public record Operand(List<Atom> alternatives) {}

  /** A comparison. If {@code right} is null, {@code operator} is "" or "!". */
  public record Comparison(Path path, String operator, @Nullable Atom right) {}
}
