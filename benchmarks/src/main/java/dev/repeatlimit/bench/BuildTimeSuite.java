package dev.repeatlimit.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.repeatlimit.runtime.wrapper.IdempotentWrapper;
import dev.repeatlimit.testing.Executables;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;

/** Measures the compile time and start-up time of a project with many guarded types. */
final class BuildTimeSuite {
  static final String WITH_PROCESSOR = "with the processor";
  static final String PREGENERATED = "generated files present";
  static final String COPYING = "a processor that only copies them";

  /** A service of 100 lines, and one that is shorter than its generated class. */
  static final List<String> SHAPES = List.of("ordinary", "small");

  static final List<Integer> TYPE_COUNTS = List.of(100, 1000);

  private static final String GUARD =
      "@dev.repeatlimit.RepeatExecuteLimit(keys = {\"#order.userId\", \"#order.token\"}, durationTime = 60)";
  private static final String PROCESSOR = "dev.repeatlimit.processor.RepeatLimitProcessor";
  private static final String CLASS_PATH = System.getProperty("java.class.path");

  private BuildTimeSuite() {}

  static String formatCompileScenario(String shape, int typeCount) {
    return "seconds to compile " + typeCount + " " + shape + " services";
  }

  static void measureCompileTime(Measurements measurements) throws IOException {
    for (String shape : SHAPES) {
      for (int typeCount : TYPE_COUNTS) {
        Path directory = writeSources(shape, typeCount, GUARD);
        String scenario = formatCompileScenario(shape, typeCount);
        measurements.add(
            scenario,
            WITH_PROCESSOR,
            timeCompilation(directory, 1, "-processor", PROCESSOR, "-s", "generated"));
        measurements.add(scenario, PREGENERATED, timeCompilation(directory, 3, "-proc:none"));
        measurements.add(
            scenario,
            COPYING,
            timeCompilation(directory, 1, "-processor", CopyingProcessor.class.getName()));
      }
    }
  }

  static void measureStartUp(Measurements measurements) throws IOException {
    for (int typeCount : List.of(50, 500)) {
      for (String guard : List.of(GUARD, "")) {
        Path directory = writeSources("small", typeCount, guard);
        timeCompilation(directory, 1, "-processor", PROCESSOR);
        double seconds =
            timeCommand(
                directory,
                List.of(
                    Executables.findJdkTool("java"),
                    "-cp",
                    "classes" + File.pathSeparator + CLASS_PATH,
                    "-Drepeatlimit.store=memory",
                    StartUpProbe.class.getName(),
                    guard.isEmpty() ? "0" : "" + typeCount));
        measurements.add(
            "seconds to start " + typeCount + " beans",
            guard.isEmpty() ? "no RepeatLimit" : "guarded",
            seconds);
      }
    }
  }

  /** Starts a context, and checks how many of its beans are guarded. */
  static final class StartUpProbe {
    private StartUpProbe() {}

    public static void main(String[] arguments) {
      int expectedCount = Integer.parseInt(arguments[0]);
      try (AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext()) {
        context.scan("many");
        if (expectedCount > 0) {
          context.register(dev.repeatlimit.spring.RepeatLimitAutoConfiguration.class);
        }
        context.refresh();
        if (context.getBeansOfType(IdempotentWrapper.class).size() != expectedCount) {
          throw new AssertionError("expected " + expectedCount + " guarded beans");
        }
      }
    }
  }

  private static Path writeSources(String shape, int typeCount, String guard) throws IOException {
    String source;
    try (InputStream in = BuildTimeSuite.class.getResourceAsStream(shape + "-service.txt")) {
      source = new String(requireNonNull(in).readAllBytes(), UTF_8).replace("$GUARD", guard);
    }
    Path directory = Executables.createTempDirectory();
    Files.createDirectory(directory.resolve("generated"));
    for (int i = 0; i < typeCount; i++) {
      Files.writeString(directory.resolve("Service" + i + ".java"), source.replace("$N", "" + i));
    }
    return directory;
  }

  /**
   * Compiles the sources up to {@code depth}, and returns the seconds. Generated sources are at
   * depth 3.
   */
  private static double timeCompilation(Path directory, int depth, String... options)
      throws IOException {
    Executables.runCommand(directory, List.of("rm", "-rf", "classes"));
    List<String> command =
        new ArrayList<>(
            List.of(Executables.findJdkTool("javac"), "-cp", CLASS_PATH, "-d", "classes"));
    command.addAll(List.of(options));
    try (Stream<Path> files = Files.walk(directory, depth)) {
      files
          .map(file -> directory.relativize(file).toString())
          .filter(name -> name.endsWith(".java"))
          .forEach(command::add);
    }
    return timeCommand(directory, command);
  }

  private static double timeCommand(Path directory, List<String> command) {
    long start = System.nanoTime();
    Executables.runCommand(directory, command);
    return (System.nanoTime() - start) / 1e9;
  }
}
