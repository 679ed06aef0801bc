package dev.repeatlimit.testing;

import static dev.repeatlimit.testing.Polling.waitUntil;

import com.zaxxer.hikari.HikariDataSource;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.DriverManager;
import java.util.ArrayList;
import java.util.List;

/** A database server on a free loopback port, with one empty database. */
public final class DatabaseServer implements AutoCloseable {
  private final String url;
  private final ChildProcess process;
  private int logOffset;

  private DatabaseServer(String url, ChildProcess process) {
    this.url = url;
    this.process = process;
    waitUntil(
        "the database accepts connections at " + url,
        () -> {
          DriverManager.getConnection(url).close();
          return true;
        });
  }

  public static DatabaseServer startPostgresql() {
    Path directory = Executables.createTempDirectory();
    int port = Executables.findFreePort();
    List<String> userSwitchPrefix = List.of();
    if (Executables.isRoot()) { // PostgreSQL refuses to run as root.
      Executables.runCommand(directory, List.of("chown", "nobody", "."));
      userSwitchPrefix = List.of("setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups");
    }
    Executables.runCommand(
        directory,
        buildCommand(
            userSwitchPrefix,
            Executables.findOnPath("initdb"),
            "-D data -U test -A trust -E UTF8 --no-sync"));
    return new DatabaseServer(
        "jdbc:postgresql://127.0.0.1:" + port + "/postgres?user=test",
        ChildProcess.start(
            directory,
            buildCommand(
                userSwitchPrefix,
                Executables.findOnPath("postgres"),
                "-D data -h 127.0.0.1 -k " + directory + " -p " + port)));
  }

  public static DatabaseServer startMariadb() {
    return startMysqlCompatible(
        "mariadb",
        Executables.findOnPath("mariadbd"),
        Executables.findOnPath("mariadb-install-db"),
        "--auth-root-authentication-method=normal --skip-test-db",
        "");
  }

  public static DatabaseServer startMysql() {
    String mysqld = Executables.findInstalled("mysql", "mysqld");
    return startMysqlCompatible("mysql", mysqld, mysqld, "--initialize-insecure", " --mysqlx=OFF");
  }

  private static DatabaseServer startMysqlCompatible(
      String scheme, String server, String installer, String installOptions, String serverOptions) {
    Path directory = Executables.createTempDirectory();
    int port = Executables.findFreePort();
    String commonOptions =
        "--no-defaults --datadir="
            + directory.resolve("data")
            + (Executables.isRoot() ? " --user=root " : " ");
    Executables.runCommand(
        directory, buildCommand(List.of(), installer, commonOptions + installOptions));
    String listenOptions =
        "--bind-address=127.0.0.1 --port=" + port + " --socket=" + directory.resolve("socket");
    return new DatabaseServer(
        "jdbc:"
            + scheme
            + "://127.0.0.1:"
            + port
            + "/test?user=root&createDatabaseIfNotExist=true"
            + (scheme.equals("mariadb") ? "&sslMode=disable" : ""),
        ChildProcess.start(
            directory,
            buildCommand(List.of(), server, commonOptions + listenOptions + serverOptions)));
  }

  private static List<String> buildCommand(List<String> prefix, String program, String options) {
    List<String> command = new ArrayList<>(prefix);
    command.add(program);
    command.addAll(List.of(options.split(" ", 0)));
    return command;
  }

  public static HikariDataSource createPool(String url, int size) {
    HikariDataSource pool = new HikariDataSource();
    pool.setJdbcUrl(url);
    pool.setMaximumPoolSize(size);
    return pool;
  }

  public String getUrl() {
    return url;
  }

  public void clearLog() {
    logOffset = process.output().length();
  }

  /** Returns the server's log since the last {@link #clearLog}. */
  public String log() {
    return process.output().substring(logOffset);
  }

  @Override
  public void close() {
    process.kill();
  }

  /** Starts PgBouncer in transaction mode on {@code port}, in front of this PostgreSQL server. */
  public ChildProcess startPgBouncer(int port) {
    Path directory = Executables.createTempDirectory();
    try {
      Files.writeString(directory.resolve("users.txt"), "\"test\" \"\"\n");
      Files.writeString(
          directory.resolve("pgbouncer.ini"),
          """
          [databases]
          postgres = host=127.0.0.1 port=%d
          [pgbouncer]
          listen_addr = 127.0.0.1
          listen_port = %d
          unix_socket_dir =
          auth_type = trust
          auth_file = users.txt
          pool_mode = transaction
          ignore_startup_parameters = extra_float_digits
          """
                  .formatted(getPort(), port)
              + (Executables.isRoot() ? "user = nobody\n" : ""));
      Files.setPosixFilePermissions(directory, PosixFilePermissions.fromString("rwxr-xr-x"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return ChildProcess.start(
        directory, List.of(Executables.findOnPath("pgbouncer"), "pgbouncer.ini"));
  }

  public int getPort() {
    return URI.create(url.substring("jdbc:".length())).getPort();
  }

  /** Returns this server's URL with {@code port}, for a proxy in front of it. */
  public String getUrlOnPort(int port) {
    return url.replace(":" + getPort() + "/", ":" + port + "/");
  }
}
