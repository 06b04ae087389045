package io.seqgate.tests.faults;

import io.seqgate.tests.faults.DirectorySnapshot.Method;
import io.seqgate.tests.faults.MembershipFaults.Step;
import java.util.List;
import java.util.Locale;

/**
 * The fault types. Faults that terminate processes run concurrently with those that do not. The
 * constant names are the values of the {@code --faults} flag.
 */
enum Fault {
  KILL_LEADER,
  KILL_ANY,
  KILL_ALL,
  CLEAN_STOP,
  POWER_LOSS,
  POWER_LOSS_EVERYWHERE,
  POWER_LOSS_WHILE_STARTING,
  FULL_LEADER,
  FULL_FOLLOWER,
  FAILING_LEADER,
  FAILING_FOLLOWER,
  SNAPSHOT,
  REPLACE,
  REVERT_COPY,
  REVERT_BLOCKS,
  CLONE,
  WIPE_MINORITY,
  WIPE_MAJORITY,
  WIPE_ALL,
  CORRUPT_SECTOR,
  CORRUPT_BIT,
  CHANGE_ADDRESS,
  KILL_AT_CATCH_UP,
  KILL_AT_ADD_JOINT,
  KILL_AT_ADD_FINAL,
  KILL_AT_REMOVE_JOINT,
  KILL_AT_REMOVE_FINAL,
  PAUSE_LEADER,
  PAUSE_ANY,
  CLOCK_JUMP,
  ISOLATE_LEADER,
  SPLIT,
  BRIDGE,
  ONE_WAY,
  DELAY,
  HAND_OVER;

  /** Injects the fault, holds it for a random time, and removes it. */
  void inject(FaultContext context) throws Exception {
    int nodeCount = context.options().nodes;
    int maxMinority = nodeCount / 2;
    switch (this) {
      case KILL_LEADER -> ProcessFaults.killAndRestart(context, List.of(context.pickLeader()));
      case KILL_ANY -> ProcessFaults.killAndRestart(context, context.pickMinority());
      case KILL_ALL -> ProcessFaults.killAndRestart(context, context.targets());
      case CLEAN_STOP -> ProcessFaults.stopCleanly(context);
      case POWER_LOSS -> ProcessFaults.losePower(context, List.of(context.pickLeaderOrAnyHost()));
      case POWER_LOSS_EVERYWHERE -> ProcessFaults.losePower(context, context.targets());
      case POWER_LOSS_WHILE_STARTING -> ProcessFaults.losePowerWhileStarting(context);
      case FULL_LEADER -> ProcessFaults.fillDisk(context, context.pickLeader());
      case FULL_FOLLOWER -> ProcessFaults.fillDisk(context, context.pickFollower());
      case FAILING_LEADER -> ProcessFaults.failNextSync(context, context.pickLeader());
      case FAILING_FOLLOWER -> ProcessFaults.failNextSync(context, context.pickFollower());
      case SNAPSHOT -> ProcessFaults.forceSnapshotInstall(context);
      case REPLACE -> MembershipFaults.replaceNode(context);
      case REVERT_COPY ->
          StorageFaults.revertDirectory(
              context, context.pickRandom(List.of(Method.REPLACE_FILES, Method.OVERWRITE_FILES)));
      case REVERT_BLOCKS -> StorageFaults.revertDirectory(context, Method.REVERT_BLOCKS);
      case CLONE -> StorageFaults.cloneNode(context);
      case WIPE_MINORITY ->
          StorageFaults.wipeNodes(context, context.random().nextInt(1, maxMinority + 1));
      case WIPE_MAJORITY ->
          StorageFaults.wipeNodes(context, context.random().nextInt(maxMinority + 1, nodeCount));
      case WIPE_ALL -> StorageFaults.wipeNodes(context, nodeCount);
      case CORRUPT_SECTOR ->
          StorageFaults.corruptDuringPowerLoss(
              context,
              context.pickRandom(List.of(Corruption.ZEROED_SECTOR, Corruption.RANDOM_SECTOR)));
      case CORRUPT_BIT -> StorageFaults.corruptDuringPowerLoss(context, Corruption.FLIPPED_BIT);
      case CHANGE_ADDRESS -> MembershipFaults.changeAddress(context);
      case KILL_AT_CATCH_UP -> MembershipFaults.killDuringReplacement(context, Step.CATCH_UP);
      case KILL_AT_ADD_JOINT -> MembershipFaults.killDuringReplacement(context, Step.ADD_JOINT);
      case KILL_AT_ADD_FINAL -> MembershipFaults.killDuringReplacement(context, Step.ADD_FINAL);
      case KILL_AT_REMOVE_JOINT ->
          MembershipFaults.killDuringReplacement(context, Step.REMOVE_JOINT);
      case KILL_AT_REMOVE_FINAL ->
          MembershipFaults.killDuringReplacement(context, Step.REMOVE_FINAL);
      case PAUSE_LEADER -> NonFatalFaults.pauseProcess(context, context.pickLeader());
      case PAUSE_ANY -> NonFatalFaults.pauseProcess(context, context.pickAnyHost());
      case CLOCK_JUMP -> NonFatalFaults.jumpClock(context);
      case ISOLATE_LEADER -> NonFatalFaults.isolateLeader(context);
      case SPLIT -> NonFatalFaults.partitionInHalves(context);
      case BRIDGE -> NonFatalFaults.partitionWithBridgeNode(context);
      case ONE_WAY -> NonFatalFaults.partitionOneWay(context);
      case DELAY -> NonFatalFaults.delayPeers(context);
      case HAND_OVER -> NonFatalFaults.transferLeadership(context);
    }
  }

  boolean terminatesProcesses() {
    return compareTo(KILL_AT_REMOVE_FINAL) <= 0;
  }

  /** Returns whether no other fault may run at the same time. */
  boolean isExclusive() {
    return terminatesProcesses() && compareTo(REVERT_COPY) >= 0;
  }

  /** Returns whether its recovery stops every node of a cluster. */
  boolean losesMajority() {
    return this == WIPE_MAJORITY || this == WIPE_ALL;
  }

  boolean requiresPeers() {
    return switch (this) {
      case KILL_ANY, KILL_ALL, POWER_LOSS_EVERYWHERE, FULL_FOLLOWER, FAILING_FOLLOWER -> true;
      case SNAPSHOT, REPLACE, PAUSE_ANY, ISOLATE_LEADER, SPLIT, BRIDGE, ONE_WAY, HAND_OVER -> true;
      case DELAY, CHANGE_ADDRESS, KILL_AT_CATCH_UP, KILL_AT_ADD_JOINT, KILL_AT_ADD_FINAL -> true;
      case KILL_AT_REMOVE_JOINT, KILL_AT_REMOVE_FINAL -> true;
      // Nothing on one node can detect that its blocks were reverted.
      case REVERT_BLOCKS, WIPE_MINORITY, WIPE_MAJORITY -> true;
      case REVERT_COPY, CLONE, WIPE_ALL, CORRUPT_SECTOR, CORRUPT_BIT -> false;
      case KILL_LEADER, CLEAN_STOP, POWER_LOSS, POWER_LOSS_WHILE_STARTING -> false;
      case FULL_LEADER, FAILING_LEADER, PAUSE_LEADER, CLOCK_JUMP -> false;
    };
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
