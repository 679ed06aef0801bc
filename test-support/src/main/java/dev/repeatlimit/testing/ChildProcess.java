package dev.repeatlimit.testing;

import static dev.repeatlimit.testing.Polling.waitUntil;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** A child process that a test can suspend or kill. It is killed when this JVM exits. */
public final class ChildProcess implements AutoCloseable {
  /** Options that shorten the start-up of a JVM at the cost of its peak speed. */
  static final List<String> FAST_START_OPTIONS =
      List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC");

  private final Process process;
  private final Path logFile;

  private ChildProcess(Process process, Path logFile) {
    this.process = process;
    this.logFile = logFile;
    Runtime.getRuntime().addShutdownHook(new Thread(this::close));
  }

  public static ChildProcess start(Path directory, List<String> command) {
    try {
      Path logFile = Files.createTempFile(directory, "output", ".log");
      return new ChildProcess(
          new ProcessBuilder(command)
              .directory(directory.toFile())
              .redirectErrorStream(true)
              .redirectOutput(logFile.toFile())
              .start(),
          logFile);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * Runs {@code mainClass} with this JVM's JDK and class path, and with {@link
   * #FAST_START_OPTIONS}.
   */
  public static ChildProcess startJvm(Class<?> mainClass, Object... arguments) {
    return startJvm(Executables.findJdkTool("java"), List.of(), mainClass, arguments);
  }

  public static ChildProcess startJvm(
      String java, List<String> options, Class<?> mainClass, Object... arguments) {
    List<String> allOptions = Stream.concat(FAST_START_OPTIONS.stream(), options.stream()).toList();
    return launchJvm(java, getClassPath(), allOptions, mainClass, arguments);
  }

  /**
   * Runs {@code mainClass} on {@code classPath}, with no JVM options other than {@code options}.
   */
  public static ChildProcess startJvm(
      List<Path> classPath, List<String> options, Class<?> mainClass, Object... arguments) {
    return launchJvm(Executables.findJdkTool("java"), classPath, options, mainClass, arguments);
  }

  private static ChildProcess launchJvm(
      String java,
      List<Path> classPath,
      List<String> options,
      Class<?> mainClass,
      Object[] arguments) {
    List<String> command = new ArrayList<>(List.of(java));
    command.addAll(options);
    command.add("-cp");
    command.add(classPath.stream().map(Path::toString).collect(joining(File.pathSeparator)));
    command.add(mainClass.getName());
    Arrays.stream(arguments).map(String::valueOf).forEach(command::add);
    return start(Executables.createTempDirectory(), command);
  }

  /** Returns the entries of this JVM's class path as absolute paths. */
  public static List<Path> getClassPath() {
    return Arrays.stream(System.getProperty("java.class.path").split(File.pathSeparator, 0))
        .map(entry -> Path.of(entry).toAbsolutePath())
        .toList();
  }

  public String output() {
    try {
      return new String(Files.readAllBytes(logFile), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public void awaitOutput(String text) {
    waitUntil("a process prints " + text, () -> !process.isAlive() || output().contains(text));
    if (!output().contains(text)) {
      throw new AssertionError("the process exited without printing " + text + ":\n" + output());
    }
  }

  /** Waits up to 5 minutes for exit code 0, and returns the output. */
  public String awaitExit() {
    if (process.onExit().orTimeout(5, TimeUnit.MINUTES).join().exitValue() != 0) {
      throw new AssertionError(
          "the process exited with code " + process.exitValue() + ":\n" + output());
    }
    return output();
  }

  public void sendLine(String line) {
    try {
      process.getOutputStream().write((line + "\n").getBytes(UTF_8));
      process.getOutputStream().flush();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public void suspend() {
    sendSignal("STOP");
  }

  public void resume() {
    sendSignal("CONT");
  }

  private void sendSignal(String name) {
    Executables.runCommand(
        Executables.getProjectRoot(), List.of("sh", "-c", "kill -" + name + " " + process.pid()));
  }

  /** Sends SIGKILL to the process and its descendants. */
  public void kill() {
    List<ProcessHandle> descendants = process.descendants().toList();
    process.destroyForcibly().onExit().join();
    descendants.forEach(ProcessHandle::destroyForcibly);
  }

  @Override
  public void close() {
    kill();
  }
}
