package io.seqgate.gateway.remote;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.seqgate.gateway.remote.ServerUrl.Host;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ServerUrlTest {
  @Test
  void parseReadsEveryComponent() {
    ServerUrl url =
        ServerUrl.parse("postgres://a%20b:p%40ss+w:d@n1:1,[::1]:2,n3/db?sslmode=verify-full", 7);

    assertThat(url.hosts())
        .containsExactly(new Host("n1", 1), new Host("::1", 2), new Host("n3", 7));
    assertThat(url.parameters())
        .isEqualTo(
            Map.of(
                "user", "a b", "password", "p@ss+w:d", "dbname", "db", "sslmode", "verify-full"));
    assertThat(url).hasToString("n1:1,[::1]:2,n3:7");
  }

  @Test
  void emptyHostDefaultsToLoopback() {
    assertThat(ServerUrl.parse("postgresql:///db", 7)).hasToString("127.0.0.1:7");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "mysql://u:hunter2@h/db",
        "postgresql://u:hunter2@x@h/db",
        "postgresql://u:12/hunter2@h/db",
        "postgresql://u:hunter2%zz@h/db",
        "postgresql://u:hunter2/db",
        "postgresql://u:hunter2@h:70000/db",
        "postgresql://h/db?password=a&hunter2",
        "postgresql://h/db?password=a&hunter2=b"
      })
  void parseErrorOmitsPassword(String text) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> ServerUrl.parse(text, 7))
        .withMessageStartingWith("the URL")
        .withMessageNotContaining("hunter2")
        .withNoCause();
  }
}
