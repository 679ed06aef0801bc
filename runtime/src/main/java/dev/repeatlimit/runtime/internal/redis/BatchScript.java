package dev.repeatlimit.runtime.internal.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;

/** The Lua script that executes any mix of commands, and its argument format. */
final class BatchScript {
  /** The replica count of a reply that was not asked for one. */
  static final int NOT_COUNTED = -1;

  /** The replica count from a server that refuses INFO. */
  static final int COUNT_REFUSED = -2;

  static final String SOURCE =
      """
      local call, read, keys, args = redis.pcall, struct.unpack, KEYS, ARGV[1]
      local replicas, id = -1, ''
      local count, excluded, at = read('>c1I4c0', args)
      if count == 'c' then
        id = call('CLUSTER', 'MYID')
        count = id == excluded and 'n' or 'y'
      end
      if count == 'y' then
        -- A replica that is loading has acknowledged no offset, and a stopped one has a lag.
        local info = call('INFO', 'replication')
        replicas = type(info) == 'string' and select(2, string.gsub(info, 'state=online,offset=[1-9]%d*,lag=[01]%D', '')) or -2
      end
      if count == 'n' or type(id) ~= 'string' then
        id = ''
      end

      local function failure(reply)
        return struct.pack('>c1I4c0', 'e', #reply.err, reply.err)
      end

      -- Executes a command for which the fast path below did not succeed.
      local function execute(kind, key, expected, record, ttl, setError)
        local stored = call('GET', key)
        if type(stored) == 'table' then
          if not string.find(stored.err, 'WRONGTYPE') then
            return failure(stored)
          end
          stored = ''
        end
        if not stored then
          return setError and failure(setError) or 'n'
        elseif kind == 'd' then
          return stored == expected and redis.call('DEL', key) and 'y' or 'n'
        elseif kind ~= 'g' and stored == record or kind == 'r' and stored == expected then
          -- Out of memory, Redis refuses a script's first SET but not one after another write.
          -- That lets a call finish. Claims come first in a batch, so they stay refused.
          if kind == 'r' then
            call('PEXPIRE', key, ttl)
          end
          local reply = call('SET', key, record, 'PX', ttl)
          return reply.err and failure(reply) or 'y'
        end
        return kind == 'r' and 'n' or struct.pack('>c1dI4c0', 'f', redis.call('PTTL', key), #stored, stored)
      end

      local out = {struct.pack('>i4I4c0', replicas, #id, id)}
      local kind, ttl, last, expected, record = '', '', 0
      for i = 1, #keys do
        if i > last then
          kind, ttl, last, at = read('>c1I4c0I4', args, at)
        end
        expected, record, at = read('>I4c0I4c0', args, at)
        local key = keys[i]
        local reply = kind == 'c' and call('SET', key, record, 'NX', 'PX', ttl)
          or kind == 'r' and call('GET', key) == expected and call('SET', key, record, 'PX', ttl)
        out[i + 1] = reply and reply.ok and 'y' or execute(kind, key, expected, record, ttl, reply)
      end
      return table.concat(out)
      """;

  static final String SHA = computeSha1(SOURCE);

  /**
   * When the script counts the replicas of the master that runs it, which costs as much as a few
   * commands.
   */
  record Counting(char code, String excludedMasterId) {
    static final Counting NEVER = new Counting('n', "");
    static final Counting ALWAYS = new Counting('y', "");

    /** On each master of a Cluster but the one with this id, which may be empty. */
    static Counting exceptOnMaster(String masterId) {
      return new Counting('c', masterId);
    }
  }

  /**
   * The header of a reply.
   *
   * @param masterId empty unless a Cluster's master has replicaCount, and tells its id
   */
  record Count(int replicas, String masterId) {
    static final Count NONE = new Count(NOT_COUNTED, "");

    static Count readFrom(ByteBuffer reply) {
      return new Count(reply.getInt(), new String(Command.readBytes(reply), UTF_8));
    }

    static Count parse(Object reply) {
      return readFrom(ByteBuffer.wrap((byte[]) reply));
    }
  }

  private BatchScript() {}

  /**
   * Returns all commands as one argument, because each further one costs both sides an allocation.
   * Adjacent commands of the same kind and time to live share a header.
   */
  static byte[] encodeArgument(List<Command> commands, Counting counting) {
    byte[] excluded = counting.excludedMasterId().getBytes(UTF_8);
    int size = 1 + Integer.BYTES + excluded.length;
    Command previous = null;
    for (Command command : commands) {
      size +=
          command.getByteCount()
              + (command.sharesHeaderWith(previous) ? 0 : command.getHeaderSize());
      previous = command;
    }
    ByteBuffer argument =
        ByteBuffer.allocate(size).put((byte) counting.code()).putInt(excluded.length).put(excluded);
    int last = 0;
    for (int i = 0; i < commands.size(); i++) {
      Command command = commands.get(i);
      if (i == last) {
        while (last < commands.size() && commands.get(last).sharesHeaderWith(command)) {
          last++;
        }
        command.writeHeaderTo(argument, last);
      }
      command.writeTo(argument);
    }
    return argument.array();
  }

  private static String computeSha1(String source) {
    try {
      return HexFormat.of()
          .formatHex(MessageDigest.getInstance("SHA-1").digest(source.getBytes(UTF_8)));
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("every JVM has SHA-1", e);
    }
  }
}
