package dev.repeatlimit.testing;

import static java.util.stream.Collectors.joining;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.ZipFile;

/** The annotations and runtime of the released commit, for comparison with the current code. */
public final class ReleasedBuild {
  public static final String COMMIT = "81d4d446b5f648531c866ff85cf8427d8fb5f1a0";

  /** One class file from each module that the released jar replaces. */
  private static final List<String> MARKER_CLASS_FILES =
      List.of(
          "dev/repeatlimit/RepeatExecuteLimit.class", "dev/repeatlimit/runtime/Idempotency.class");

  private ReleasedBuild() {}

  /**
   * Returns the jar of {@link #COMMIT}, and builds it under the root {@code target} directory on
   * first use. The class path must include the runtime's optional dependencies: Redisson, Reactor,
   * Micrometer, and Jackson 2 and 3.
   */
  public static synchronized Path getJar() {
    Path jar = getRoot().resolve("target/released/repeatlimit-" + COMMIT + ".jar");
    if (!Files.exists(jar)) {
      try {
        buildJar(COMMIT, jar);
      } catch (IOException e) {
        throw new UncheckedIOException("cannot build " + jar, e);
      }
    }
    return jar;
  }

  /** Returns this JVM's class path, with the released jar instead of the current modules. */
  public static List<Path> getClassPath() {
    return Stream.concat(Stream.of(getJar()), getDependencyClassPath().stream()).toList();
  }

  /** Returns the entries of this JVM's class path that hold the current annotations and runtime. */
  public static List<Path> getReplacedEntries() {
    return ChildProcess.getClassPath().stream().filter(ReleasedBuild::isReplaced).toList();
  }

  /**
   * Runs {@code mainClass} on {@link #getClassPath}, with the JVM options of {@link
   * ChildProcess#startJvm(Class, Object...)}. It may use only API that both versions have.
   */
  public static ChildProcess startJvm(Class<?> mainClass, Object... arguments) {
    return ChildProcess.startJvm(
        getClassPath(), ChildProcess.FAST_START_OPTIONS, mainClass, arguments);
  }

  static void buildJar(String commit, Path jar) throws IOException {
    Path workDirectory = Executables.createTempDirectory();
    extractSources(commit, workDirectory);
    compileSources(commit, workDirectory);
    // Publish by an atomic move, so that a concurrent build never reads an incomplete jar.
    Path partialJar =
        Files.createTempFile(Files.createDirectories(jar.getParent()), "partial", ".jar");
    Executables.runCommand(
        workDirectory,
        List.of(
            Executables.findJdkTool("jar"),
            "--create",
            "--file",
            partialJar.toString(),
            "-C",
            "classes",
            ".",
            "-C",
            "runtime/src/main/resources",
            "."));
    Files.move(partialJar, jar, StandardCopyOption.ATOMIC_MOVE);
  }

  private static void extractSources(String commit, Path outputDirectory) {
    try {
      Executables.runCommand(getRoot(), List.of("git", "cat-file", "-e", commit + "^{commit}"));
    } catch (IllegalStateException e) {
      throw new IllegalStateException(
          "the released commit %s is not in the Git repository at %s. In a shallow clone, run git fetch --unshallow"
              .formatted(commit, getRoot()),
          e);
    }
    String archive = outputDirectory.resolve("sources.zip").toString();
    Executables.runCommand(
        getRoot(),
        List.of(
            "git",
            "archive",
            "--output",
            archive,
            commit,
            "annotations/src/main/java",
            "runtime/src/main/java",
            "runtime/src/main/resources"));
    Executables.runCommand(
        outputDirectory, List.of(Executables.findJdkTool("jar"), "--extract", "--file", archive));
  }

  private static void compileSources(String commit, Path workDirectory) throws IOException {
    String classPath =
        getDependencyClassPath().stream().map(Path::toString).collect(joining(File.pathSeparator));
    List<String> command =
        new ArrayList<>(
            List.of(
                Executables.findJdkTool("javac"),
                "-proc:none",
                "-parameters",
                "-g",
                "-nowarn",
                "-encoding",
                "UTF-8",
                "-cp",
                classPath,
                "-d",
                "classes"));
    try (Stream<Path> files = Files.walk(workDirectory)) {
      files.map(Path::toString).filter(name -> name.endsWith(".java")).forEach(command::add);
    }
    try {
      Executables.runCommand(workDirectory, command);
    } catch (IllegalStateException e) {
      throw new IllegalStateException(
          "cannot compile commit "
              + commit
              + ". Check that Redisson, Reactor, Micrometer, and Jackson 2 and 3 are on the class path",
          e);
    }
  }

  private static List<Path> getDependencyClassPath() {
    return ChildProcess.getClassPath().stream().filter(entry -> !isReplaced(entry)).toList();
  }

  private static boolean isReplaced(Path entry) {
    if (!Files.isRegularFile(entry)) {
      return MARKER_CLASS_FILES.stream().map(entry::resolve).anyMatch(Files::exists);
    }
    try (ZipFile jar = new ZipFile(entry.toFile())) {
      return MARKER_CLASS_FILES.stream().anyMatch(name -> jar.getEntry(name) != null);
    } catch (IOException e) {
      throw new UncheckedIOException("cannot read the class path entry " + entry, e);
    }
  }

  private static Path getRoot() {
    return Executables.getProjectRoot().toAbsolutePath().normalize();
  }
}
