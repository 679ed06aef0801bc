package dev.repeatlimit.bench;

import dev.repeatlimit.RepeatExecuteLimit;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import javax.annotation.processing.AbstractProcessor;
import javax.annotation.processing.RoundEnvironment;
import javax.annotation.processing.SupportedAnnotationTypes;
import javax.lang.model.SourceVersion;
import javax.lang.model.element.TypeElement;

/** Copies pregenerated sources, to measure the minimum cost of any generating processor. */
@SupportedAnnotationTypes("dev.repeatlimit.RepeatExecuteLimit")
public final class CopyingProcessor extends AbstractProcessor {
  @Override
  public SourceVersion getSupportedSourceVersion() {
    return SourceVersion.latestSupported();
  }

  @Override
  public boolean process(Set<? extends TypeElement> annotations, RoundEnvironment round) {
    for (String name :
        round.getElementsAnnotatedWith(RepeatExecuteLimit.class).stream()
            .map(method -> method.getEnclosingElement() + "Idempotent")
            .distinct()
            .toList()) {
      try (Writer out = processingEnv.getFiler().createSourceFile(name).openWriter()) {
        out.write(Files.readString(Path.of("generated", name.replace('.', '/') + ".java")));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return false;
  }
}
