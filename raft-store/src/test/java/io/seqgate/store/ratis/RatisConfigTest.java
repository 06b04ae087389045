package io.seqgate.store.ratis;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import org.apache.ratis.conf.RaftProperties;
import org.apache.ratis.server.RaftServerConfigKeys.Log;
import org.junit.jupiter.api.Test;

class RatisConfigTest {
  /**
   * The effects of these settings appear only in rare races, or after corruption that is rejected
   * anyway.
   */
  @Test
  void toPropertiesDisablesEarlyAcknowledgementAndSkippingCorruptEntries() {
    RaftProperties properties =
        new RatisConfig(Duration.ofMillis(300), 1000).toProperties(Path.of("unused"), false, false);
    assertThat(Log.appendEntriesComposeEnabled(properties)).isFalse();
    assertThat(Log.asyncFlushEnabled(properties)).isFalse();
    assertThat(Log.unsafeFlushEnabled(properties)).isFalse();
    assertThat(Log.corruptionPolicy(properties)).isEqualTo(Log.CorruptionPolicy.EXCEPTION);
  }
}
