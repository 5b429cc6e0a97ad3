find_package(PNG REQUIRED)
find_package(JPEG REQUIRED)
find_library(LIBCSV csv REQUIRED)
paretune_module(datasets paretune_support PNG::PNG JPEG::JPEG ${LIBCSV})
