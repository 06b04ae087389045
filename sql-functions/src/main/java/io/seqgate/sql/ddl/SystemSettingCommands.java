package io.seqgate.sql.ddl;

import io.seqgate.sql.ast.ControlStatement;
import io.seqgate.sql.ast.DdlStatement;
import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.error.SqlState;
import io.seqgate.sql.setting.ConfigParameter;
import io.seqgate.store.api.StoreSetting;
import java.util.List;

/** Executes ALTER SYSTEM, which takes effect on every node when it commits. */
final class SystemSettingCommands {
  private SystemSettingCommands() {}

  static void alterSystem(CatalogEditor editor, DdlStatement.AlterSystem statement) {
    editor.getPrivileges().requireSuperuser("run ALTER SYSTEM");
    if (statement.name() == null) {
      resetAllSettings(editor);
      return;
    }
    ConfigParameter parameter = ConfigParameter.requireByName(statement.name());
    StoreSetting setting = parameter.getStoreSetting();
    if (setting == null) {
      throw new SqlException(
              SqlState.CANT_CHANGE_RUNTIME_PARAM,
              "parameter \"" + parameter.name() + "\" cannot be changed by ALTER SYSTEM")
          .withHint(
              "ALTER SYSTEM sets seqgate.block_size, seqgate.key_retention, seqgate.max_keys and"
                  + " seqgate.auto_create_counters. For a role's sessions, use ALTER ROLE ..."
                  + " SET.");
    }
    if (statement.values().isEmpty()) {
      resetSetting(editor, setting);
      editor.recordAudit("reset " + parameter.name());
    } else {
      String value = parseValue(parameter, statement.values());
      editor.updateEntry(
          editor
              .lockOrCreateEntry(setting.getEntryName())
              .withAttribute(StoreSetting.VALUE_ATTRIBUTE, value));
      editor.recordAudit("set " + parameter.name() + " to " + value);
    }
  }

  static String parseValue(ConfigParameter parameter, List<ControlStatement.Value> values) {
    return parameter.parseValue(
        parameter.joinArguments(values.stream().map(ControlStatement.Value::text).toList()));
  }

  /** A restore turns counter creation off to prevent duplicates, so only its name turns it on. */
  private static void resetAllSettings(CatalogEditor editor) {
    for (StoreSetting setting : StoreSetting.values()) {
      if (setting != StoreSetting.AUTO_CREATE_COUNTERS || setting.isEnabled(editor.getView())) {
        resetSetting(editor, setting);
      } else {
        editor.sendNotice(
            new SqlException(
                    SqlState.SUCCESSFUL_COMPLETION, "seqgate.auto_create_counters stays off")
                .withHint("Reset it by name, once every counter that is in use exists."));
      }
    }
    editor.recordAudit("reset all system settings");
  }

  private static void resetSetting(CatalogEditor editor, StoreSetting setting) {
    editor.lockEntry(setting.getEntryName()).ifPresent(editor::dropEntry);
  }
}
