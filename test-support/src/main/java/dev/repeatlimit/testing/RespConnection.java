package dev.repeatlimit.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.stream.IntStream;

/** A blocking RESP connection to a Redis on loopback, without a client library. */
public final class RespConnection implements AutoCloseable {
  private final Socket socket;
  private final InputStream in;

  public RespConnection(int port) {
    try {
      socket = new Socket(InetAddress.getLoopbackAddress(), port);
      socket.setTcpNoDelay(true);
      socket.setSoTimeout(30_000);
      in = new BufferedInputStream(socket.getInputStream());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public String call(String... arguments) {
    StringBuilder request = new StringBuilder("*").append(arguments.length).append("\r\n");
    for (String argument : arguments) {
      request
          .append('$')
          .append(argument.getBytes(UTF_8).length)
          .append("\r\n")
          .append(argument)
          .append("\r\n");
    }
    try {
      socket.getOutputStream().write(request.toString().getBytes(UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return read();
  }

  /** Reads the next reply. */
  public String read() {
    try {
      int typeByte = in.read();
      String line = readLine();
      if (typeByte == '$') {
        int length = Integer.parseInt(line);
        return length < 0 ? "" : new String(in.readNBytes(length), UTF_8) + readLine();
      } else if (typeByte == '*') {
        return IntStream.range(0, Integer.parseInt(line))
            .mapToObj(i -> read())
            .collect(joining("\n"));
      }
      return line;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private String readLine() throws IOException {
    ByteArrayOutputStream line = new ByteArrayOutputStream();
    for (int b = in.read(); b != '\n'; b = in.read()) {
      if (b < 0) {
        throw new EOFException();
      } else if (b != '\r') {
        line.write(b);
      }
    }
    return line.toString(UTF_8);
  }

  @Override
  public void close() {
    try {
      socket.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
