package dev.repeatlimit.runtime.redis;

import dev.repeatlimit.testing.Executables;
import dev.repeatlimit.testing.RedisCluster;
import dev.repeatlimit.testing.RedisServer;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;

class RedisContractTest {
  @Nested
  class OnOneServer extends RedisContract {
    @BeforeAll
    static void start() {
      connect(RedisServer.start());
    }
  }

  @Nested
  class OnAMasterWithAReplica extends RedisContract {
    @BeforeAll
    static void start() {
      RedisServer master = RedisServer.start();
      RedisServer replica = master.startReplica();
      connect(master.createClient(), () -> List.of(master, replica).forEach(RedisServer::close));
    }
  }

  @Nested
  class OnACluster extends RedisContract {
    @BeforeAll
    static void start() {
      RedisCluster cluster = new RedisCluster();
      cluster.addReplicaOf(cluster.master(0));
      connect(cluster.createClient(), cluster::close);
    }
  }

  @Nested
  @Tag("slow")
  class OnRedis7 extends RedisContract {
    @BeforeAll
    static void start() {
      connect(RedisServer.startProgram(Executables.findInstalled("redis7", "redis-server")));
    }
  }

  @Nested
  @Tag("slow")
  class OnRedis8 extends RedisContract {
    @BeforeAll
    static void start() {
      connect(RedisServer.startProgram(Executables.findInstalled("redis8", "redis-server")));
    }
  }

  @Nested
  @Tag("slow")
  class OnValkey extends RedisContract {
    @BeforeAll
    static void start() {
      connect(RedisServer.startProgram(Executables.findInstalled("valkey", "valkey-server")));
    }
  }
}
