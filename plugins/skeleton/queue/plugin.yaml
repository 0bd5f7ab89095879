# Lay this over hookgate.yaml. After `make install`, the plugin is found as just PLUGIN-NAME.

queue:
  plugin: ./KIND-NAME.so
