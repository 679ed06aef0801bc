package dev.repeatlimit.processor.expression;

import java.util.List;
import java.util.stream.Collectors;
import javax.lang.model.element.TypeElement;
import javax.lang.model.type.TypeMirror;
import org.jspecify.annotations.Nullable;

/** A path or literal whose members and types are resolved. */
public sealed interface ResolvedExpression {
  record Constant(Syntax.Literal literal) implements ResolvedExpression {}

  /**
   * A chain of accesses.
   *
   * @param variableIndex the index of the root variable, or -1 if {@code staticOwner} is the root
   */
  record Chain(
      int variableIndex,
      @Nullable TypeElement staticOwner,
      TypeMirror rootType,
      List<Access> accesses)
      implements ResolvedExpression {
    public TypeMirror type() {
      return accesses.isEmpty() ? rootType : accesses.getLast().type();
    }

    /** Formats this chain for a diagnostic; {@code variables} are the names in its scope. */
    public String describe(List<String> variables) {
      return (staticOwner == null ? variables.get(variableIndex) : staticOwner.getSimpleName())
          + accesses.stream().map(Access::describe).collect(Collectors.joining());
    }
  }

  /**
   * One step of a chain.
   *
   * @param operand the member's name, or the index as Java code
   */
  record Access(Kind kind, String operand, TypeMirror type, boolean nullSafe, boolean deprecated) {
    public enum Kind {
      FIELD,
      METHOD,
      ARRAY_ELEMENT,
      LIST_ELEMENT,
      MAP_VALUE
    }

    public boolean isIndex() {
      return kind == Kind.ARRAY_ELEMENT || kind == Kind.LIST_ELEMENT;
    }

    /** Returns the Java source that applies this access to the preceding expression. */
    public String toSource() {
      return switch (kind) {
        case FIELD -> "." + operand;
        case METHOD -> "." + operand + "()";
        case ARRAY_ELEMENT -> "[" + operand + "]";
        case LIST_ELEMENT, MAP_VALUE -> ".get(" + operand + ")";
      };
    }

    private String describe() {
      return isIndex() || kind == Kind.MAP_VALUE ? "[" + operand + "]" : toSource();
    }
  }
}
