package dev.repeatlimit.processor;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import javax.annotation.processing.AbstractProcessor;
import javax.annotation.processing.Processor;
import javax.annotation.processing.RoundEnvironment;
import javax.annotation.processing.SupportedAnnotationTypes;
import javax.lang.model.SourceVersion;
import javax.lang.model.element.TypeElement;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;
import org.eclipse.jdt.internal.compiler.tool.EclipseCompiler;

/** Compiles a case with the processor. */
enum Compiler {
  JAVAC,
  ECJ;

  record Result(
      Path classes, Path generated, List<Diagnostic<? extends JavaFileObject>> diagnostics) {
    /** Formats each diagnostic of {@code kinds} as "File.java:line: text". */
    List<String> formatMessages(Diagnostic.Kind... kinds) {
      return diagnostics.stream()
          .filter(diagnostic -> List.of(kinds).contains(diagnostic.getKind()))
          .map(diagnostic ->
              (diagnostic.getSource() == null
                      ? ""
                      : new File(diagnostic.getSource().getName()).getName())
                  + ":"
                  + diagnostic.getLineNumber()
                  + ": "
                  + diagnostic.getMessage(Locale.ENGLISH))
          .toList();
    }
  }

  Result compile(Sources sources, Path directory) throws IOException {
    Path classes = Files.createDirectories(directory.resolve("classes"));
    Path generated = Files.createDirectories(directory.resolve("generated"));
    if (!sources.selectFiles("jar/").files().isEmpty()) {
      List<Path> library = sources.selectFiles("jar/").writeTo(directory.resolve("jar"));
      assertThat(JAVAC.run(library, classes, List.of("-proc:none"), List.of())).isEmpty();
    }
    List<String> options = new ArrayList<>(List.of("-s", generated.toString()));
    options.addAll(
        this == JAVAC ? List.of("-Xlint:all,-path,-classfile", "-Werror") : List.of("-warn:none"));
    List<Processor> processors =
        List.of(
            new RepeatLimitProcessor(),
            new OtherProcessor(sources.selectFiles("later/")),
            new RepeatLimitProcessor.Claimer());
    return new Result(
        classes,
        generated,
        run(
            sources.selectFiles("").writeTo(directory.resolve("src")),
            classes,
            options,
            processors));
  }

  private List<Diagnostic<? extends JavaFileObject>> run(
      List<Path> files, Path classes, List<String> extraOptions, List<Processor> processors)
      throws IOException {
    JavaCompiler compiler =
        this == JAVAC ? ToolProvider.getSystemJavaCompiler() : new EclipseCompiler();
    DiagnosticCollector<JavaFileObject> diagnostics = new DiagnosticCollector<>();
    List<String> options =
        new ArrayList<>(
            List.of(
                "-source", "25", "-target", "25", "-encoding", "UTF-8", "-d", classes.toString()));
    options.addAll(List.of("-cp", classes + File.pathSeparator + Toolchain.getUserClassPath()));
    options.addAll(this == JAVAC ? List.of("-Xlint:-options") : List.of());
    options.addAll(extraOptions);
    try (StandardJavaFileManager fileManager =
        compiler.getStandardFileManager(null, Locale.ROOT, UTF_8)) {
      JavaCompiler.CompilationTask task =
          compiler.getTask(
              new StringWriter(),
              fileManager,
              diagnostics,
              options,
              null,
              fileManager.getJavaFileObjectsFromFiles(files.stream().map(Path::toFile).toList()));
      if (!processors.isEmpty()) {
        task.setProcessors(processors);
      }
      task.call();
    }
    return diagnostics.getDiagnostics();
  }

  /** Generates files in its first round, and claims the cases' stub Spring annotations. */
  @SupportedAnnotationTypes("*")
  private static final class OtherProcessor extends AbstractProcessor {
    private final Map<String, String> files;

    OtherProcessor(Sources sources) {
      files = new HashMap<>(sources.files());
    }

    @Override
    public SourceVersion getSupportedSourceVersion() {
      return SourceVersion.latestSupported();
    }

    @Override
    @SuppressWarnings("DoNotClaimAnnotations")
    public boolean process(Set<? extends TypeElement> annotations, RoundEnvironment round) {
      files.forEach((name, text) -> {
        try (Writer out =
            processingEnv
                .getFiler()
                .createSourceFile(name.replace(".java", "").replace('/', '.'))
                .openWriter()) {
          out.write(text);
        } catch (IOException e) {
          throw new UncheckedIOException(e);
        }
      });
      files.clear();
      return annotations.stream()
          .anyMatch(annotation -> annotation.toString().startsWith("org.springframework"));
    }
  }
}
