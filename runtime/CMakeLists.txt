add_subdirectory(data)
add_subdirectory(store)
