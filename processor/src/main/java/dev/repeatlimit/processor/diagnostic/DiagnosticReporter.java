package dev.repeatlimit.processor.diagnostic;

import dev.repeatlimit.processor.mirror.Mirrors;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import javax.annotation.processing.Messager;
import javax.lang.model.element.TypeElement;
import javax.tools.Diagnostic;

/** Reports each diagnostic once, even if several types inherit its element. */
public final class DiagnosticReporter {
  public static final String PREFIX = "[RepeatLimit] ";

  private final Messager messager;
  private final Set<String> sourceTypes;
  private final Set<List<Object>> reported = new HashSet<>();

  /** True for ecj, which discards the located warnings of a file when another round starts. */
  private final boolean dropsLocatedWarnings;

  private boolean hasErrors;

  public DiagnosticReporter(
      Messager messager, Set<String> sourceTypes, boolean dropsLocatedWarnings) {
    this.dropsLocatedWarnings = dropsLocatedWarnings;
    this.messager = messager;
    this.sourceTypes = sourceTypes;
  }

  public boolean hasErrors() {
    return hasErrors;
  }

  public void report(DiagnosticList diagnostics) {
    hasErrors |= diagnostics.hasErrors();
    for (DiagnosticList.Entry entry : diagnostics.getEntries()) {
      SourceLocation location = entry.location();
      Diagnostic.Kind kind =
          entry.code().isWarning() ? Diagnostic.Kind.WARNING : Diagnostic.Kind.ERROR;
      TypeElement owner =
          location.element() instanceof TypeElement type
              ? type
              : Mirrors.getOwner(location.element());
      if (entry.code().isWarning() && dropsLocatedWarnings) {
        messager.printMessage(kind, PREFIX + entry.text() + getTerminator(entry.text()));
      } else if (!sourceTypes.contains(owner.getQualifiedName().toString())) {
        // An element from a class file has no source location.
        String text =
            "inherited from " + Mirrors.describe(location.element()) + ": " + entry.text();
        messager.printMessage(kind, PREFIX + text + getTerminator(text), diagnostics.type);
      } else if (reported.add(List.of(location.element(), entry.text()))) {
        String text = PREFIX + entry.text() + getTerminator(entry.text());
        messager.printMessage(
            kind, text, location.element(), location.annotation(), location.value());
      }
    }
  }

  public static String getTerminator(String text) {
    return text.endsWith("?") ? "" : ".";
  }
}
