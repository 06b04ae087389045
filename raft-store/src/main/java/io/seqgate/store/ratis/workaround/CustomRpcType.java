package io.seqgate.store.ratis.workaround;

import org.apache.ratis.conf.Parameters;
import org.apache.ratis.rpc.RpcFactory;
import org.apache.ratis.rpc.RpcType;
import org.apache.ratis.server.ServerFactory;

/**
 * Passes a {@link ServerFactory} instance to Ratis, whose builder accepts none.
 *
 * <p>Ratis selects its transport by the setting {@code raft.rpc.type}, which is either a built-in
 * name or the name of a class that it instantiates by reflection. This class must therefore be
 * public and have a public constructor without parameters. It takes the factory from the {@link
 * Parameters}. The setting is never stored, so the class can be renamed.
 */
public final class CustomRpcType implements RpcType {
  private static final String FACTORY_PARAMETER = "seqgate.transport";

  public static Parameters toParameters(ServerFactory factory) {
    Parameters parameters = new Parameters();
    parameters.put(FACTORY_PARAMETER, factory, ServerFactory.class);
    return parameters;
  }

  @Override
  public String name() {
    return CustomRpcType.class.getName();
  }

  @Override
  public RpcFactory newFactory(Parameters parameters) {
    return parameters.getNonNull(FACTORY_PARAMETER, ServerFactory.class);
  }
}
