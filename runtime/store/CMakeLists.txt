find_package(nlohmann_json REQUIRED)
find_package(ZLIB REQUIRED)
netc_component(netc_store FOLDERS . USES netc_grammar netc_data nlohmann_json::nlohmann_json ZLIB::ZLIB)
