find_package(PNG REQUIRED)
find_package(JPEG REQUIRED)
paretune_module(datasets paretune_support PNG::PNG JPEG::JPEG)
