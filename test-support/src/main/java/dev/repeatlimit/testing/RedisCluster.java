package dev.repeatlimit.testing;

import static dev.repeatlimit.testing.Polling.waitUntil;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;

/** Three masters with a third of the slots each, and the replicas that a test adds. */
public final class RedisCluster implements AutoCloseable {
  private static final int SLOT_COUNT = 16384;
  private static final int MASTER_COUNT = 3;

  private final List<RedisServer> nodes = new ArrayList<>();

  public RedisCluster() {
    for (int i = 0; i < MASTER_COUNT; i++) {
      RedisServer master = addNode();
      master.command(
          "CLUSTER",
          "ADDSLOTSRANGE",
          "" + i * SLOT_COUNT / MASTER_COUNT,
          "" + ((i + 1) * SLOT_COUNT / MASTER_COUNT - 1));
    }
    awaitConvergence();
  }

  private RedisServer addNode() {
    RedisServer node =
        RedisServer.start(
            "--cluster-enabled",
            "yes",
            "--cluster-node-timeout",
            "1500",
            "--cluster-require-full-coverage",
            "no");
    nodes.forEach(other -> node.command("CLUSTER", "MEET", "127.0.0.1", "" + other.getPort()));
    nodes.add(node);
    return node;
  }

  private void awaitConvergence() {
    for (RedisServer node : nodes) {
      waitUntil(
          "the cluster state converges",
          () -> {
            String info = node.command("CLUSTER", "INFO");
            return info.contains("cluster_state:ok")
                && info.contains("cluster_slots_ok:" + SLOT_COUNT)
                && info.contains("cluster_known_nodes:" + nodes.size())
                && !node.command("CLUSTER", "NODES").contains("handshake");
          });
    }
  }

  public RedisServer master(int index) {
    return nodes.get(index);
  }

  public RedisServer addReplicaOf(RedisServer master) {
    RedisServer replica = addNode();
    awaitConvergence();
    replica.command("CLUSTER", "REPLICATE", getNodeId(master));
    replica.awaitAcknowledgement(master);
    for (RedisServer node : nodes) {
      waitUntil(
          "every node lists the replica",
          () -> node.command("CLUSTER", "NODES").contains("slave " + getNodeId(master)));
    }
    return replica;
  }

  public int getSlot(String key) {
    return Integer.parseInt(nodes.get(MASTER_COUNT - 1).command("CLUSTER", "KEYSLOT", key));
  }

  /** Returns the master that initially owned {@code slot}. */
  public RedisServer getInitialOwner(int slot) {
    return nodes.get(((slot + 1) * MASTER_COUNT - 1) / SLOT_COUNT);
  }

  /**
   * Migrates {@code slot} as {@code redis-cli --cluster reshard} does, and runs {@code
   * duringMigration} before the keys move.
   */
  public void moveSlot(int slot, RedisServer source, RedisServer target, Runnable duringMigration) {
    target.command("CLUSTER", "SETSLOT", "" + slot, "IMPORTING", getNodeId(source));
    source.command("CLUSTER", "SETSLOT", "" + slot, "MIGRATING", getNodeId(target));
    duringMigration.run();
    for (String key;
        !(key = source.command("CLUSTER", "GETKEYSINSLOT", "" + slot, "1")).isEmpty(); ) {
      source.command("MIGRATE", "127.0.0.1", "" + target.getPort(), key, "0", "5000");
    }
    Stream.concat(Stream.of(target, source), nodes.stream())
        .distinct()
        .forEach(node -> node.command("CLUSTER", "SETSLOT", "" + slot, "NODE", getNodeId(target)));
  }

  private static String getNodeId(RedisServer node) {
    return node.command("CLUSTER", "MYID");
  }

  public RedissonClient createClient() {
    Config config = new Config();
    config
        .useClusterServers()
        .setScanInterval(500)
        .addNodeAddress(nodes.stream().map(RedisServer::getUrl).toArray(String[]::new));
    return Redisson.create(config);
  }

  @Override
  public void close() {
    nodes.forEach(RedisServer::close);
  }
}
