# Writes every JSON file under DIRECTORY into the C++ source OUTPUT, for util/embedded_data.hpp.
file(GLOB_RECURSE names RELATIVE ${DIRECTORY} ${DIRECTORY}/*.json)
set(index 0)
foreach(name IN LISTS names)
  file(READ ${DIRECTORY}/${name} text)
  string(REGEX REPLACE "\n *" "" text "${text}") # which every start would have to read
  string(HEX "${text}" hex)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${hex}")
  string(APPEND arrays "const unsigned char file_${index}[] = {${bytes}};\n")
  string(APPEND entries "  {\"${name}\", {reinterpret_cast<const char*>(file_${index}), sizeof file_${index}}},\n")
  math(EXPR index "${index} + 1")
endforeach()
file(WRITE ${OUTPUT} "#include \"util/embedded_data.hpp\"
namespace mkldoctor {
namespace {
${arrays}}
const std::map<std::string_view, std::string_view>& embedded_data() {
static const std::map<std::string_view, std::string_view> files = {
${entries}};
return files;
}
}
")
