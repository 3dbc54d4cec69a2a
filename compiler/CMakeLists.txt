netc_component(netc_graph FOLDERS graph USES netc_grammar)
netc_component(netc_elaborate FOLDERS elaborate USES netc_graph)
