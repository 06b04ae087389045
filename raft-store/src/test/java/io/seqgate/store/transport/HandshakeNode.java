package io.seqgate.store.transport;

import io.seqgate.store.storage.DataDirectory;
import io.seqgate.store.transport.HandshakeResponse.Verdict;
import java.io.IOException;
import java.nio.file.Path;

/** A started node that only exchanges handshakes, by method calls. Closing it is a kill. */
record HandshakeNode(DataDirectory directory, AdmissionController controller)
    implements AutoCloseable {

  static HandshakeNode start(Path path) throws IOException {
    DataDirectory directory = DataDirectory.open(path);
    try {
      directory.verifyBootFile();
    } catch (RuntimeException e) {
      directory.close();
      throw e;
    }
    directory.recordStart(System.currentTimeMillis());
    AdmissionController controller = new AdmissionController(directory);
    controller.admitIfAccepted();
    return new HandshakeNode(directory, controller);
  }

  /** Sends a request to {@code receiver}, and returns the response without acting on it. */
  HandshakeResponse sendRequest(HandshakeNode receiver) {
    HandshakeRequest request = HandshakeRequest.of(directory, receiver.getName());
    Verdict verdict = request.evaluate(receiver.directory);
    if (verdict == Verdict.ACCEPTED) {
      receiver.controller.recordDirectoryId(request.senderNode(), request.senderDirectoryId());
    }
    HandshakeResponse response = HandshakeResponse.of(verdict, receiver.directory, false);
    receiver.controller.onHandshakeRequest(request, verdict);
    return response;
  }

  Verdict performHandshake(HandshakeNode receiver) {
    HandshakeResponse response = sendRequest(receiver);
    controller.onHandshakeResponse(receiver.getName(), "host:1", response);
    return response.verdict();
  }

  /** Writes the admission to the identity file, if this node has been admitted. */
  void saveAdmission() throws IOException {
    if (isAdmitted() && !directory.getIdentity().admitted()) {
      String clusterId = controller.getAdmission().join().clusterId();
      directory.updateIdentity(self -> self.withAdmission(clusterId));
    }
  }

  String getName() {
    return directory.getIdentity().node();
  }

  String getClusterId() {
    return directory.getIdentity().clusterId();
  }

  boolean isAdmitted() {
    return controller.getAdmission().isDone() && !isRejected();
  }

  boolean isRejected() {
    return controller.getRejection().isDone();
  }

  @Override
  public void close() throws IOException {
    directory.close();
  }
}
