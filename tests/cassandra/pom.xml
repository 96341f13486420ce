<!-- For scripts/setup.sh, which copies these and all that they need into .deps/cassandra. -->
<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>racklens</groupId>
  <artifactId>cassandra-for-tests</artifactId>
  <version>1</version>
  <dependencies>
    <dependency>
      <groupId>org.apache.cassandra</groupId>
      <artifactId>cassandra-all</artifactId>
      <version>5.0.9</version>
    </dependency>
  </dependencies>
</project>
