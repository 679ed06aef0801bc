package dev.repeatlimit.brokers;

import dev.repeatlimit.testing.ChildProcess;
import dev.repeatlimit.testing.Executables;
import dev.repeatlimit.testing.Polling;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.rocketmq.auth.config.AuthConfig;
import org.apache.rocketmq.broker.BrokerController;
import org.apache.rocketmq.common.BrokerConfig;
import org.apache.rocketmq.common.MQVersion;
import org.apache.rocketmq.common.TopicConfig;
import org.apache.rocketmq.common.namesrv.NamesrvConfig;
import org.apache.rocketmq.namesrv.NamesrvController;
import org.apache.rocketmq.remoting.netty.NettyClientConfig;
import org.apache.rocketmq.remoting.netty.NettyServerConfig;
import org.apache.rocketmq.remoting.protocol.RemotingCommand;
import org.apache.rocketmq.store.config.MessageStoreConfig;
import org.apache.rocketmq.store.ha.DefaultHAService;
import org.springframework.util.Assert;

/** A process with a RocketMQ name server and one broker, on loopback. */
public final class RocketMqServer {
  private static final String READY_MARKER = "broker started";

  /** The default service listens on every interface, and a single broker does not need it. */
  public static final class DisabledReplication extends DefaultHAService {
    @Override
    public void start() {}
  }

  private RocketMqServer() {}

  /** Creates each of {@code topics} with one queue. */
  static ChildProcess start(int nameServerPort, List<String> topics) {
    List<String> options =
        new ArrayList<>(List.of("-Duser.home=" + Executables.createTempDirectory()));
    Stream.of("java.nio", "sun.nio.ch", "jdk.internal.misc", "jdk.internal.ref")
        .forEach(name -> options.add("--add-opens=java.base/" + name + "=ALL-UNNAMED"));
    ChildProcess process =
        ChildProcess.startJvm(
            Executables.findJdkTool("java"),
            options,
            RocketMqServer.class,
            nameServerPort,
            String.join(",", topics));
    process.awaitOutput(READY_MARKER);
    return process;
  }

  public static void main(String[] arguments) throws Exception {
    System.setProperty(RemotingCommand.REMOTING_VERSION_KEY, "" + MQVersion.CURRENT_VERSION);
    NamesrvController nameServer =
        new NamesrvController(
            new NamesrvConfig(), createServerConfig(Integer.parseInt(arguments[0])));
    Assert.state(nameServer.initialize(), "the name server did not initialize");
    nameServer.start();

    BrokerConfig config = new BrokerConfig();
    config.setBrokerName("broker");
    config.setBrokerIP1("127.0.0.1");
    config.setBrokerIP2("127.0.0.1");
    config.setNamesrvAddr("127.0.0.1:" + arguments[0]);
    MessageStoreConfig store = new MessageStoreConfig();
    store.setMappedFileSizeCommitLog(16 << 20);
    AuthConfig auth = new AuthConfig();
    auth.setConfigName("broker");
    BrokerController broker =
        new BrokerController(
            config,
            createServerConfig(Executables.findFreePort()),
            new NettyClientConfig(),
            store,
            auth);
    Assert.state(broker.initialize(), "the broker did not initialize");
    for (String topic : arguments[1].split(",", 0)) {
      broker.getTopicConfigManager().updateTopicConfig(new TopicConfig(topic, 1, 1));
    }
    broker.start();
    // The first registration can fail or be late, and the broker repeats it only after 10 s.
    String topic = arguments[1].split(",", 0)[0];
    Polling.waitUntil(
        "the name server has a route",
        () -> nameServer.getRouteInfoManager().pickupTopicRouteData(topic) != null);
    System.out.println(READY_MARKER);
  }

  private static NettyServerConfig createServerConfig(int port) {
    NettyServerConfig config = new NettyServerConfig();
    config.setBindAddress("127.0.0.1");
    config.setListenPort(port);
    return config;
  }
}
