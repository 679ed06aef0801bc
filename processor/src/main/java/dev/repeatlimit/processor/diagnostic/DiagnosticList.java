package dev.repeatlimit.processor.diagnostic;

import dev.repeatlimit.processor.mirror.UnresolvedTypeException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import javax.lang.model.element.TypeElement;

/** The diagnostics of one type. They are buffered, because a later round may resolve them. */
public final class DiagnosticList {
  public record Entry(SourceLocation location, DiagnosticCode code, String text) {}

  public final TypeElement type;
  private final List<Entry> entries = new ArrayList<>();

  public DiagnosticList(TypeElement type) {
    this.type = type;
  }

  public void add(SourceLocation location, DiagnosticCode code, Object... arguments) {
    addEntry(location, code, code.format(arguments));
  }

  /**
   * Returns the result of {@code check}, or adds its failure at {@code location} and returns empty.
   */
  public <T> Optional<T> check(SourceLocation location, Supplier<T> check) {
    try {
      return Optional.of(check.get());
    } catch (ValidationException failure) {
      addEntry(location, failure.getCode(), failure.getText());
    } catch (UnresolvedTypeException failure) {
      add(location, DiagnosticCode.UNRESOLVED, failure.getTypeName());
    }
    return Optional.empty();
  }

  public boolean hasErrors() {
    return entries.stream().anyMatch(entry -> !entry.code().isWarning());
  }

  public boolean contains(DiagnosticCode code) {
    return entries.stream().anyMatch(entry -> entry.code() == code);
  }

  /** Removes every diagnostic whose code is not in {@code codes}. */
  public void retainCodes(Set<DiagnosticCode> codes) {
    entries.removeIf(entry -> !codes.contains(entry.code()));
  }

  List<Entry> getEntries() {
    return List.copyOf(entries);
  }

  private void addEntry(SourceLocation location, DiagnosticCode code, String text) {
    entries.add(new Entry(location, code, location.messagePrefix() + text));
  }
}
