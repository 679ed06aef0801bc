package dev.repeatlimit.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;

/** Finds and runs the programs that the tests need. */
public final class Executables {
  private Executables() {}

  /** Returns the path of {@code name} on the PATH or in Debian's server directories. */
  public static String findOnPath(String name) {
    List<Path> directories = new ArrayList<>();
    for (String directory : requireNonNull(System.getenv("PATH")).split(File.pathSeparator, -1)) {
      directories.add(Path.of(directory));
    }
    directories.add(Path.of("/usr/sbin"));
    for (File version :
        Objects.requireNonNullElse(new File("/usr/lib/postgresql").listFiles(), new File[0])) {
      directories.add(version.toPath().resolve("bin"));
    }
    return directories.stream()
        .map(directory -> directory.resolve(name))
        .filter(Files::isExecutable)
        .findFirst()
        .orElseThrow(() -> createMissingProgramException(name))
        .toString();
  }

  /** Returns the path of {@code name} in a package that {@code scripts/test --all} installs. */
  public static String findInstalled(String packageDirectory, String name) {
    String toolsDirectory = System.getenv("REPEATLIMIT_TOOLS");
    Path root =
        toolsDirectory == null
            ? Path.of(System.getProperty("user.home"), ".cache", "repeatlimit")
            : Path.of(toolsDirectory);
    Path program = root.resolve(packageDirectory).resolve("bin").resolve(name);
    if (!Files.isExecutable(program)) {
      throw createMissingProgramException(program.toString());
    }
    return program.toString();
  }

  /** Returns the root directory of the checkout. */
  public static Path getProjectRoot() {
    return Path.of(System.getProperty("repeatlimit.root", ".."));
  }

  /** Returns the path of the tool {@code name} in the running JDK. */
  public static String findJdkTool(String name) {
    return Path.of(System.getProperty("java.home"), "bin", name).toString();
  }

  public static boolean isRoot() {
    return "root".equals(System.getProperty("user.name"));
  }

  /**
   * Runs {@code command} in {@code directory}, and returns its output. Throws if the exit code is
   * not 0.
   */
  public static String runCommand(Path directory, List<String> command) {
    try {
      Process process =
          new ProcessBuilder(command)
              .directory(directory.toFile())
              .redirectErrorStream(true)
              .start();
      String output = new String(process.getInputStream().readAllBytes(), UTF_8);
      if (process.waitFor() != 0) {
        throw new IllegalStateException(command + " failed:\n" + output);
      }
      return output;
    } catch (IOException | InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Returns a free port below the ephemeral range, so that no outgoing connection reuses it. */
  public static int findFreePort() {
    while (true) {
      int port = ThreadLocalRandom.current().nextInt(12_000, 22_000);
      try (ServerSocket socket = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
        return socket.getLocalPort();
      } catch (IOException portInUse) {
        // Retry with another random port.
      }
    }
  }

  /** Creates a directory that is deleted when the JVM exits. */
  public static Path createTempDirectory() {
    try {
      Path directory = Files.createTempDirectory("repeatlimit");
      Runtime.getRuntime()
          .addShutdownHook(
              new Thread(
                  () -> runCommand(getProjectRoot(), List.of("rm", "-rf", directory.toString()))));
      return directory;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static IllegalStateException createMissingProgramException(String name) {
    return new IllegalStateException(name + " is missing; scripts/test --all installs it");
  }
}
