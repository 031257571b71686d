// Tables of keys and values, in memory and on disk.
#include <qdp_db.h>
#include <qdp_disk_map_slice.h>
#include <qdp_map_obj_disk_multiple.h>
#include <qdp_map_obj_memory.h>
#include <qdp_map_obj_null.h>

#include "support.h"

namespace {

using namespace QDP;
using namespace std::string_literals;

using Key = std::pair<int, int>;
using NumberFile = MapObjectDisk<int, int>;

void checkStoresFields(MapObject<Key, LatticeColorVector>& map) {
  const auto a = drawn<LatticeColorVector>();
  const auto b = drawn<LatticeColorVector>();
  map.insertUserdata("<note/>");
  map.insert({0, 1}, b);
  map.insert({1, 0}, b);
  map.insert({0, 1}, a);
  LatticeColorVector found;
  CHECK(map.get({0, 1}, found) == 0);
  CHECK(distance(found, a) == 0);
  CHECK(map.get({1, 1}, found) != 0);
  CHECK(map.exist({1, 0}));
  std::vector<Key> keys;
  map.keys(keys);
  CHECK((keys == std::vector<Key>{{0, 1}, {1, 0}}));
  std::string note;
  map.getUserdata(note);
  CHECK(note == "<note/>");
}

void store(const std::string& path, int key, int value) {
  NumberFile map;
  map.open(path);
  map.insert(key, value);
}

template <class Map>
int valueOf(const Map& map, int key) {
  int value = 0;
  return map.get(key, value) == 0 ? value : -1;
}

struct Word : FILEDB::DBKey, FILEDB::DBData {
  explicit Word(std::string letters = "") : text(std::move(letters)) {}
  void writeObject(std::string& bytes) const { bytes = text; }
  void readObject(const std::string& bytes) { text = bytes; }

  std::string text;
};

}  // namespace

TEST_CASE_FIXTURE(Scratch, "maps in memory and on disk keep the last value of each key") {
  MapObjectMemory<Key, LatticeColorVector> inMemory;
  checkStoresFields(inMemory);
  const auto copy = inMemory;
  inMemory.erase({0, 1});
  CHECK(inMemory.size() == 1);
  CHECK(copy.size() == 2);
  CHECK_FAILS((copy[{2, 2}]), "a key that it lacks");

  MapObjectDisk<Key, LatticeColorVector> onDisk;
  CHECK_FAILS(onDisk.size(), "open() it first");
  onDisk.open(path);
  checkStoresFields(onDisk);
  CHECK_FAILS(onDisk.insertUserdata("late"), "only while it is new");

  MapObjectNull<int, int> nowhere;
  nowhere.insert(1, 2);
  CHECK_FAILS(valueOf(nowhere, 1), "keeps none");
}

TEST_CASE_FIXTURE(Scratch, "a map on disk is extended, replaced or only read, as its mode says") {
  store(path, 1, 10);
  store(path, 2, 20);
  CHECK(contents().starts_with("\0\0\0\x1dXXXXQDPLazyDiskMapObjFileXXXX\0\0\0\1"s));
  NumberFile map;
  map.open(path, std::ios::in);
  CHECK(valueOf(map, 1) + valueOf(map, 2) == 30);
  CHECK_FAILS(map.insert(3, 30), "only for reading");
  map.open(path, std::ios::in | std::ios::out | std::ios::trunc);
  CHECK(map.size() == 0);
  CHECK_FAILS(map.open(path + "-absent", std::ios::in), "-absent");
}

TEST_CASE_FIXTURE(Scratch, "after a kill a map on disk holds what it did at the last flush") {
  NumberFile map;
  map.open(path);
  map.insert(1, 10);
  map.flush();
  map.insert(1, 11);
  map.insert(2, 20);
  const std::string atKill = contents();
  map.close();
  replace(atKill);
  store(path, 3, 30);
  map.open(path, std::ios::in);
  CHECK(valueOf(map, 1) == 10);
  CHECK(!map.exist(2));
  CHECK(valueOf(map, 3) == 30);
}

TEST_CASE_FIXTURE(Scratch, "a second writer of a map is refused, and the first loses nothing") {
  NumberFile first, second;
  first.open(path);
  second.open(path);
  first.insert(1, 10);
  CHECK_FAILS(second.insert(2, 20), "another job");
  first.close();
  CHECK_FAILS(second.insert(2, 20), "another job");
  second.open(path);
  CHECK(valueOf(second, 1) == 10);
}

TEST_CASE_FIXTURE(Scratch, "a map that is damaged or cut gives an error or the stored value") {
  store(path, 1, 10);
  const std::string whole = contents();
  const auto isSafe = [&](const std::string& bytes) {
    replace(bytes);
    try {
      NumberFile map;
      map.open(path, std::ios::in);
      return valueOf(map, 1) == 10;
    } catch (const latjit::Error&) {
      return true;
    }
  };
  for (std::size_t at = 0; at < whole.size(); ++at) {
    CAPTURE(at);
    std::string changed = whole;
    changed[at] ^= 0x41;
    CHECK(isSafe(changed));
    CHECK(isSafe(whole.substr(0, at)));
  }
  replace("a file of another program, which must stay");
  CHECK_FAILS(store(path, 1, 10), "found another kind");
  CHECK(contents().ends_with("must stay"));
}

TEST_CASE_FIXTURE(Scratch, "several maps read as one, and the first with a key gives its value") {
  store(path, 1, 10);
  store(path + "2", 1, 11);
  store(path + "2", 2, 20);
  MapObjectDiskMultiple<int, int> maps;
  maps.open({path, path + "2"});
  CHECK(valueOf(maps, 1) == 10);
  CHECK(valueOf(maps, 2) == 20);
  CHECK(!maps.exist(3));
}

TEST_CASE_FIXTURE(Scratch, "a time slice is stored alone, and read into that slice alone") {
  LatticeInteger numbers = siteNumbers();
  BinaryBufferWriter expected, found;
  for (int site = 32; site < 48; ++site) write(expected, site);
  write(found, TimeSliceIO(numbers, 2));
  CHECK(found.str() == expected.str());

  MapObjectDisk<int, TimeSliceIO<LatticeInteger>> map;
  map.open(path);
  map.insert(2, TimeSliceIO(numbers, 2));
  LatticeInteger target = 1;
  TimeSliceIO slice(target, 2);
  map.get(2, slice);
  CHECK(toInt(sum(target - where(Layout::latticeCoordinate(3) == 2, numbers, 1) != 0)) == 0);
  CHECK_FAILS(write(found, TimeSliceIO(numbers, 4)), "time slice");
}

TEST_CASE_FIXTURE(Scratch, "a BinaryStoreDB keeps objects that make their own bytes") {
  BinaryStoreDB<Word, Word> store;
  store.open(path, O_RDWR | O_CREAT, 0644);
  store.insertUserdata("about");
  store.insert(Word("key"), Word("a\0b"s));
  store.open(path, O_RDONLY, 0);
  Word found;
  CHECK(store.get(Word("key"), found) == 0);
  CHECK(found.text == "a\0b"s);
  CHECK(store.get(Word("other"), found) != 0);
  store.getUserdata(found.text);
  CHECK(found.text == "about");
}
