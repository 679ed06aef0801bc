<!-- RocketMQ's own configuration writes log files into the user's home directory. -->
<configuration>
  <root level="OFF"/>
</configuration>
