// Tables on the device, which are the untyped side of <latjit/dsl/table.h>, and rehearsals.
#pragma once

#include <latjit/detail/graph.h>

#include <functional>

namespace latjit::detail {

/// Of zeros, or of these words. `type` is a scalar.
Ref newTable(SiteType type, int entries, Backend backend, const void* words = nullptr);
int entriesOf(const Ref& table);
Backend backendOfTable(const Ref& table);

/// The expression for an entry. `index` must lie within the table at every site.
Ref lookUp(const Ref& table, const Ref& index);
/// The only entry, or that of a batch member; in `assignTable`, that being assigned.
Ref ownEntry(const Ref& table);
/// The number of each member of a batch of this size.
Ref memberNumbers(int members);
/// Entry by entry, from tables and host values.
void assignTable(const Ref& table, const Ref& value);

/// A table in which each site's value is added to the entry that `index` gives, from 0 to
/// `entries`; the last is dropped. Without an index, the entry is the batch member. A tensor takes
/// consecutive entries of the table for its numbers, and none of its values may be dropped.
Ref sumIntoTable(const Ref& value, const Ref& index, int entries, const Selection& sites,
                 bool overRanks);

/// Starts a copy to the host, for which `resultOf` waits.
Ref startReading(const Ref& table);

/// Tells the cache of the kernels that `block` needs, and runs none. Every result that it reads
/// is 1.
void rehearse(const std::function<void()>& block);
bool rehearsing();

/// While one exists, statements run as in a rehearsal: at once, or with their `fuse` block. It is
/// for code whose course depends on its numbers, and whose windows no toy run could foresee.
class Undeferred {
 public:
  Undeferred();
  Undeferred(const Undeferred&) = delete;
  Undeferred& operator=(const Undeferred&) = delete;
  ~Undeferred();
};

}  // namespace latjit::detail
