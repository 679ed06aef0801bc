package dev.repeatlimit.processor;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.testing.compile.CompilationSubject;
import com.google.testing.compile.JavaFileObjects;
import java.io.File;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javax.tools.Diagnostic;
import javax.tools.JavaFileObject;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * In each case, a line that ends in {@code // error: TEXT} gets that error, and no other line any.
 */
class ErrorsTest {
  private static final String ERROR_MARKER = "// error: ";

  @TempDir Path directory;

  static Stream<Arguments> listCases() {
    return Sources.listCases("errors")
        .flatMap(name ->
            Arrays.stream(Compiler.values())
                .filter(compiler -> compiler == Compiler.JAVAC || !name.contains("bodies"))
                .map(compiler -> Arguments.of(name, compiler)));
  }

  private static List<String> parseExpectedErrors(Sources sources, Compiler compiler) {
    List<String> expected = new ArrayList<>();
    sources
        .files()
        .forEach((name, text) -> {
          List<String> lines = text.lines().toList();
          for (int i = 0, line = 0; i < lines.size(); i++) {
            // ecj points at an array value, not at the element in it.
            line = compiler == Compiler.ECJ && lines.get(i).strip().startsWith("\"") ? line : i + 1;
            String location = new File(name).getName() + ":" + line + ": [RepeatLimit] ";
            Arrays.stream(lines.get(i).split(ERROR_MARKER, 0))
                .skip(1)
                .forEach(error -> expected.add(location + error.strip()));
          }
        });
    return expected;
  }

  @ParameterizedTest
  @MethodSource("listCases")
  void compile_invalidSources_reportsAllErrorsOnTheirLines(String name, Compiler compiler)
      throws IOException {
    List<String> expected = parseExpectedErrors(Sources.of(name), compiler);
    List<String> actual =
        compiler.compile(Sources.of(name), directory).formatMessages(Diagnostic.Kind.ERROR);
    assertThat(
            actual.stream()
                .map(message ->
                    expected.stream().filter(message::startsWith).findFirst().orElse(message)))
        .containsExactlyInAnyOrderElementsOf(expected);
  }

  @Test
  void compile_withoutRuntime_namesMissingDependency() {
    JavaFileObject source =
        JavaFileObjects.forSourceString(
            "Job", "interface Job { @dev.repeatlimit.RepeatExecuteLimit(keys = {}) void run(); }");
    CompilationSubject.assertThat(
            com.google.testing.compile.Compiler.javac()
                .withProcessors(new RepeatLimitProcessor())
                .withClasspath(
                    List.of(new File(Toolchain.findClassPathEntries("/annotations/target"))))
                .compile(source))
        .hadErrorContaining("Add the dependency dev.repeatlimit:repeatlimit-runtime")
        .inFile(source)
        .onLine(1);
  }

  @Test
  void compile_unresolvedType_namesType() throws IOException {
    Sources sources =
        new Sources(
            Map.of(
                "Job.java",
                "interface Job { @dev.repeatlimit.RepeatExecuteLimit(keys = \"#p0\") void run(Missing m); }"));
    assertThat(Compiler.JAVAC.compile(sources, directory).formatMessages(Diagnostic.Kind.ERROR))
        .anyMatch(
            message -> message.startsWith("Job.java:1: [RepeatLimit] Missing is not resolved"));
  }

  @Test
  void ecj_defaultMethod_warnsOfUncheckedBody() throws IOException {
    Sources sources =
        new Sources(
            Map.of(
                "Job.java",
"""
interface Job { @dev.repeatlimit.RepeatExecuteLimit(keys = {}) void run();
  default void twice() { run(); } }
"""));
    StringWriter output = new StringWriter();
    String[] arguments = {
      "-25",
      "-d",
      directory.toString(),
      "-s",
      directory.toString(),
      "-cp",
      Toolchain.getUserClassPath(),
      "-processorpath",
      Toolchain.getProcessorPath(),
      sources.writeTo(directory).getFirst().toString()
    };
    // As the command line runs it: ecj's tool interface hands over no warnings of processors.
    assertThat(
            org.eclipse.jdt.core.compiler.batch.BatchCompiler.compile(
                arguments, new PrintWriter(output), new PrintWriter(output), null))
        .isTrue();
    assertThat(output.toString())
        .contains("[RepeatLimit] the body of the default method Job.twice() cannot be checked");
  }
}
