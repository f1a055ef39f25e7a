// Loads and saves .bscene files (version 1, docs/bscene.md) in OGRE 1.12 to 14. C++17; needs only OgreMain.
//
//     bscene::load("level.bscene", sceneManager->getRootSceneNode());
//     bscene::save(sceneManager->getRootSceneNode(), "saved/level.bscene");
//
// The public types come first and the public functions last, with `detail` between them.
#pragma once

#include <Ogre.h>
#include <OgreCodec.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <stdexcept>
#include <string_view>
#include <tuple>
#include <typeinfo>
#include <unordered_map>
#include <utility>
#include <vector>

static_assert(OGRE_ENDIAN == OGRE_ENDIAN_LITTLE, "numbers are copied as they lie in the file");

// Until OGRE 13, lights and cameras had a pose of their own besides their node's.
#if OGRE_VERSION_MAJOR < 13 || defined(OGRE_NODELESS_POSITIONING)
#define BSCENE_OWN_POSES
#endif

// One header for all these releases has to make calls that some of them deprecate.
#ifdef _MSC_VER
#pragma warning(push)
#pragma warning(disable : 4996)
#else
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
#endif

namespace bscene {

/// A damaged file, or a scene that cannot be saved. What OGRE itself refuses is still an Ogre::Exception.
struct Error : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// An object of a game's own type, which is 0x8000 or more.
struct Custom {
    uint16_t type;
    Ogre::String name;
    std::string bytes;
};

/// An XML element that the format does not model, such as a game's `<collectible>`.
struct Element {
    Ogre::String tag;
    std::vector<std::pair<Ogre::String, Ogre::String>> attributes = {};
    std::vector<Element> children = {};
    Ogre::String text = {};  ///< Before the first child.
    Ogre::String tail = {};  ///< After the element.

    Ogre::String attribute(std::string_view name, const Ogre::String& otherwise = {}) const {
        for (const auto& [key, value] : attributes)
            if (key == name) return value;
        return otherwise;
    }
    /// The first child with this tag, or null.
    const Element* child(std::string_view wanted) const {
        for (const Element& each : children)
            if (each.tag == wanted) return &each;
        return nullptr;
    }
};

/// The element of a scene, node or object, with only the game's own attributes and children. Null if it has none.
using Extension = std::shared_ptr<const Element>;

struct Sky {
    enum Kind { Box, Dome, Plane } kind = Box;
    Ogre::String material = {};
    Ogre::Real distance = 5000;
    bool active = true, drawFirst = true;
    Ogre::Quaternion rotation = Ogre::Quaternion::IDENTITY;  ///< Of a box or dome.
    Ogre::Real tiling = 8;                                   ///< Of a dome or plane.
    Ogre::Real curvature = 10;                               ///< Of a dome.
    Ogre::Vector3 normal = Ogre::Vector3::NEGATIVE_UNIT_Y;   ///< Of a plane, like the next two.
    Ogre::Real scale = 1000, bow = 0;
};

/// The arguments of MeshManager::createPlane.
struct PlaneShape {
    Ogre::Real width = 1, height = 1;
    Ogre::Vector3 normal = Ogre::Vector3::UNIT_Y, up = Ogre::Vector3::UNIT_Z;
    Ogre::Real distance = 0;
    uint32_t xSegments = 1, ySegments = 1, uvSets = 1;
    Ogre::Real uTile = 1, vTile = 1;
    bool hasNormals = true;
};

/// What a node turns to: the named node or, with no name, the point.
struct Target {
    Ogre::String node;
    Ogre::Vector3 point = Ogre::Vector3::ZERO, localDirection = Ogre::Vector3::NEGATIVE_UNIT_Z;
    Ogre::Node::TransformSpace space = Ogre::Node::TS_PARENT;
};

struct LoadOptions {
    Ogre::String group = Ogre::RGN_AUTODETECT;
    /// What it returns is attached to the node and given the record's user data. It may return null.
    std::function<Ogre::MovableObject*(const Custom&, Ogre::SceneNode&)> createCustom;
    /// Put before the name of every node, object and animation, so that one scene can be loaded twice.
    Ogre::String prefix = {};
};

struct SaveOptions {
    /// Asked first about every object. With no answer, one of an unsupported type is saved as Unknown.
    std::function<std::optional<Custom>(const Ogre::MovableObject&)> describeCustom;
    /// User data to save besides what came from `load` and `setUserData`. OGRE cannot list the keys.
    std::vector<Ogre::String> userKeys;
};

struct Loaded {
    std::optional<Ogre::ColourValue> background;  ///< For the viewport.
    Extension extension = {};                     ///< The game's own part of `<scene>`.
};

struct Saved {
    /// The objects of which the file keeps only the name, type and place.
    std::vector<const Ogre::MovableObject*> unknown;
    /// A sky is shown that came from neither `load` nor `setSky`, and the file lacks it.
    bool unknownSky = false;
};

namespace detail {
using namespace Ogre;

inline constexpr std::string_view MAGIC = "\x89" "BSC\r\n\x1a\n";
inline constexpr uint32_t VERSION = 1, CHECKED_FROM = 16, HEADER_SIZE = 24;
inline constexpr unsigned DEEPEST_ELEMENT = 2000;

enum Type : uint16_t {
    NODE = 0x01,
    UNKNOWN = 0x10, ENTITY, LIGHT, CAMERA, BILLBOARD_SET, PARTICLE_SYSTEM, PLANE,
    AMBIENT = 0x100, BACKGROUND, FOG, SKY_BOX, SKY_DOME, SKY_PLANE, SCENE_EXTENSION,
    FIRST_CUSTOM = 0x8000
};
enum Flag : uint16_t { USER_DATA = 1, EXTENSION = 2, LOOK = 4, SUBMESH_MATERIALS = 4, TRACK = 8, ANIMATIONS = 16 };
enum ValueType : uint8_t { BOOL, INTEGER, FLOAT, TEXT };
enum LightType : uint8_t { POINT, SPOT, DIRECTIONAL, RECT };

// Notes hold what OGRE cannot be asked for. Each type of note has a key of its own among its owner's user data, so
// a note ends when its owner does.

/// The user data of a node or an object, which both convert to this.
struct Owner {
    Owner(const Node& node) : Owner(node.getUserObjectBindings()) {}
    Owner(const MovableObject& object) : Owner(object.getUserObjectBindings()) {}
    Owner(const UserObjectBindings& bindings) : data(const_cast<UserObjectBindings&>(bindings)) {}

    UserObjectBindings& data;
};

template <class Note> const String& keyOf() {
    static const String key = String(MAGIC) + typeid(Note).name();
    return key;
}
template <class Note> const Note* recall(Owner owner) { return any_cast<Note>(&owner.data.getUserAny(keyOf<Note>())); }

/// The owner's note of this type, which is added if it has none.
template <class Note> Note& note(Owner owner) {
    if (!recall<Note>(owner)) owner.data.setUserAny(keyOf<Note>(), Any(Note()));
    return const_cast<Note&>(*recall<Note>(owner));
}

/// A value that OGRE gives back otherwise than the file had it. The file's stands until OGRE's changes.
template <class Value> struct Altered {
    Value inFile, inEngine;
};
template <class Value> void noteIfAltered(Owner owner, const Value& inFile, const Value& inEngine) {
    if (!(inFile == inEngine)) note<Altered<Value>>(owner) = {inFile, inEngine};
}
template <class Value> Value asInFile(Owner owner, const Value& inEngine) {
    const auto* altered = recall<Altered<Value>>(owner);
    return altered && altered->inEngine == inEngine ? altered->inFile : inEngine;
}

using UserKeys = std::set<String>;
struct NoName {};
struct ParticleTemplate {
    String name;
};
struct Look {
    Target target;
    Quaternion turn;  // a node that has been turned since no longer looks at it
};
struct Track {
    Target target;
    bool found;
};
/// On the node that a scene was loaded under.
struct LoadedRoot {
    String name;
    Extension extension;
};
/// An object's record from which nothing was created.
struct Absent {
    size_t place;
    Custom record;  // for UNKNOWN, the bytes are the type's name
    UserObjectBindings data;
};
struct AnimationExtensions {
    std::map<String, Extension> ofWhole;
    std::map<std::pair<String, Real>, Extension> ofKeyFrame;
};
struct BillboardNote {
    ColourValue inFile, inEngine;  // OGRE 13 and later keep a byte for each channel
    Extension extension;
};
using BillboardNotes = std::map<const Billboard*, BillboardNote>;

/// The notes about a scene manager. They hang on a node outside the tree, so that clearScene ends them too.
struct Settings {
    std::vector<Sky> skies;
    std::optional<ColourValue> background;
    bool withoutAmbient = false, withFog = false;

    static Settings& of(SceneManager& scene) {
        const String& name = keyOf<Settings>();
        return note<Settings>(*(scene.hasSceneNode(name) ? scene.getSceneNode(name) : scene.createSceneNode(name)));
    }
};

template <class Value> void setUserValue(Owner owner, const String& key, const Value& value) {
    owner.data.setUserAny(key, Any(value));
    note<UserKeys>(owner).insert(key);
}

/// The children of both. Of an attribute that both have, the first's stands.
inline Extension joined(const Extension& first, const Extension& second) {
    if (!first || !second) return first ? first : second;
    Element both = *first;
    for (const auto& added : second->attributes) {
        const auto isSame = [&](const auto& each) { return each.first == added.first; };
        if (std::none_of(both.attributes.begin(), both.attributes.end(), isSame)) both.attributes.push_back(added);
    }
    both.children.insert(both.children.end(), second->children.begin(), second->children.end());
    return std::make_shared<const Element>(std::move(both));
}

inline void forgetNode(SceneNode& node) {
    UserObjectBindings& data = node.getUserObjectBindings();
    for (const String& key : note<UserKeys>(node)) data.eraseUserAny(key);
    for (const String& key : {keyOf<UserKeys>(), keyOf<Extension>(), keyOf<Look>(), keyOf<Track>(), keyOf<LoadedRoot>(),
                              keyOf<std::vector<Absent>>(), keyOf<AnimationExtensions>()})
        data.eraseUserAny(key);
}

/// An entity's materials as a file has them: one for the whole, and others over it.
struct Materials {
    String whole, variantOf;
    std::map<uint32_t, String> parts;

    bool operator==(const Materials& other) const {
        return whole == other.whole && variantOf == other.variantOf && parts == other.parts;
    }
};

/// Those that are not the mesh's own.
inline Materials materialsOf(const Entity& entity) {
    Materials found;
    bool allAlike = true;
    for (uint32_t index = 0; index < entity.getNumSubEntities(); ++index) {
        SubEntity& part = *entity.getSubEntity(index);
        const MaterialPtr& given = part.getSubMesh()->getMaterial();
        if (part.getMaterial() != (given ? given : MaterialManager::getSingleton().getDefaultMaterial()))
            found.parts[index] = part.getMaterialName();
        allAlike &= part.getMaterial() == entity.getSubEntity(0)->getMaterial();
    }
    return allAlike && !found.parts.empty() ? Materials{found.parts.begin()->second, {}, {}} : found;
}

/// A light's type and the size of its source.
using LightShape = std::tuple<uint8_t, Real, Real>;

inline LightShape shapeOf(const Light& light) {
#if OGRE_VERSION_MAJOR >= 14
    if (light.getType() == Light::LT_RECTLIGHT) return {RECT, light.getSourceSize()[0], light.getSourceSize()[1]};
#endif
    const auto type = light.getType();
    return {type == Light::LT_POINT ? POINT : type == Light::LT_SPOTLIGHT ? SPOT : DIRECTIONAL, 0, 0};
}

inline Real orthoHeightOf(const Camera& camera) {
    return camera.getProjectionType() == PT_ORTHOGRAPHIC ? camera.getOrthoWindowHeight() : 0;
}

struct Transform {
    Vector3 position;
    Quaternion turn;
    Vector3 scale;

    bool isIdentity() const { return position == Vector3::ZERO && turn == Quaternion::IDENTITY && scale == Vector3(1); }
};

inline Transform poseOf(const Node& node) { return {node.getPosition(), node.getOrientation(), node.getScale()}; }
inline Transform initialPoseOf(const Node& node) {
    return {node.getInitialPosition(), node.getInitialOrientation(), node.getInitialScale()};
}
inline void setPose(Node& node, const Transform& pose) {
    node.setPosition(pose.position);
    node.setOrientation(pose.turn);
    node.setScale(pose.scale);
}

inline void warn(const String& message) { LogManager::getSingleton().logWarning("bscene: " + message); }

inline String newName(const String& start) {
    static unsigned count = 0;
    return start + std::to_string(++count);
}

/// Skies and planes make meshes, and those need a real group.
inline String groupOf(const String& material, const String& group) {
    const MaterialPtr found = MaterialManager::getSingleton().getByName(material, group);
    return found ? found->getGroup() : RGN_DEFAULT;
}

inline MeshPtr planeMesh(const String& name, const PlaneShape& shape, const String& group) {
    return MeshManager::getSingleton().createPlane(
        newName(name + "_plane"), group, Plane(shape.normal, shape.distance), shape.width, shape.height,
        int(shape.xSegments), int(shape.ySegments), shape.hasNormals, uint16_t(shape.uvSets), shape.uTile, shape.vTile,
        shape.up);
}

inline void show(SceneManager& scene, const Sky& sky, const String& searched) {
    const String group = groupOf(sky.material, searched);
    if (sky.kind == Sky::Box) {
        scene.setSkyBox(true, sky.material, sky.distance, sky.drawFirst, sky.rotation, group);
    } else if (sky.kind == Sky::Dome) {
        scene.setSkyDome(true, sky.material, sky.curvature, sky.tiling, sky.distance, sky.drawFirst, sky.rotation, 16,
                         16, -1, group);
    } else {
        Plane plane;
        plane.normal = sky.normal;
        plane.d = sky.distance;
        const int segments = sky.bow > 0 ? 16 : 1;  // a single quad cannot bow
        scene.setSkyPlane(true, plane, sky.material, sky.scale, sky.tiling, sky.drawFirst, sky.bow, segments, segments,
                          group);
    }
}

/// The materials of the skies that are shown. From 14.3 on, OGRE shows one at most.
inline std::vector<String> shownSkies(const SceneManager& scene) {
#if OGRE_VERSION >= 0x0E0300
    const std::pair<bool, SceneNode*> skies[]{{scene.isSkyRenderingEnabled(), scene.getSkyNode()}};
#else
    const std::pair<bool, SceneNode*> skies[]{{scene.isSkyBoxEnabled(), scene.getSkyBoxNode()},
                                              {scene.isSkyDomeEnabled(), scene.getSkyDomeNode()},
                                              {scene.isSkyPlaneEnabled(), scene.getSkyPlaneNode()}};
#endif
    std::vector<String> materials;
    for (const auto& [shown, node] : skies) {
        MovableObject* shape = shown && !node->getAttachedObjects().empty() ? node->getAttachedObjects()[0] : nullptr;
        if (auto* box = dynamic_cast<ManualObject*>(shape)) materials.push_back(box->getSection(0)->getMaterialName());
        if (auto* side = dynamic_cast<Entity*>(shape)) materials.push_back(side->getSubEntity(0)->getMaterialName());
    }
    return materials;
}

/// Eight bytes at a time, since a game waits for this.
inline uint32_t crc32(std::string_view bytes) {
    static const auto tables = [] {
        std::array<std::array<uint32_t, 256>, 8> made{};
        for (uint32_t byte = 0; byte < 256; ++byte) {
            uint32_t crc = byte;
            for (auto& table : made) {
                for (int bit = 0; bit < 8; ++bit) crc = crc >> 1 ^ (crc & 1 ? 0xEDB88320 : 0);
                table[byte] = crc;
            }
        }
        return made;
    }();
    uint32_t crc = ~0u;
    for (; bytes.size() >= 8; bytes.remove_prefix(8)) {
        uint64_t word;
        std::memcpy(&word, bytes.data(), 8);
        word ^= crc;
        crc = 0;
        for (int place = 0; place < 8; ++place) crc ^= tables[7 - place][word >> 8 * place & 0xFF];
    }
    for (unsigned char byte : bytes) crc = crc >> 8 ^ tables[0][(crc ^ byte) & 0xFF];
    return ~crc;
}

/// A cursor that never reads past the end of the file, or of the record that it is in.
class Reader {
public:
    explicit Reader(std::string_view file) : mFile(file), mEnd(file.size()) {
        require(file.substr(0, MAGIC.size()) == MAGIC, "this is not a .bscene file");
        take(MAGIC.size());
        require(get<uint32_t>() == VERSION, "the version is not known");
        const auto checksum = get<uint32_t>();
        require(get<uint32_t>() == file.size(), "the file is cut off, or has bytes added");
        require(checksum == crc32(file.substr(CHECKED_FROM)), "the checksum does not match");
        const auto count = get<uint32_t>();
        const char* lengths = take(uint64_t(count) * 4).data();
        mStrings.reserve(count);
        for (size_t number = 0; number < count; ++number) {
            uint32_t length;
            std::memcpy(&length, lengths + 4 * number, 4);
            mStrings.emplace_back(take(length));
        }
        require(count && mStrings[0].empty(), "the first string is not the empty one");
    }

protected:
    void require(bool holds, const char* cause) const {
        if (!holds) throw Error("byte " + std::to_string(mAt) + ": " + cause);
    }
    std::string_view take(uint64_t size) {
        require(size <= mEnd - mAt, "the fields run past the end");
        mAt += size;
        return mFile.substr(mAt - size, size);
    }
    template <class Number> Number get() {
        Number value;
        std::memcpy(&value, take(sizeof value).data(), sizeof value);
        return value;
    }
    uint8_t choice(uint8_t count) {
        const auto value = get<uint8_t>();
        require(value < count, "a value is out of range");
        return value;
    }
    bool flag() { return choice(2); }
    Real real() {
        const auto value = get<float>();
        require(std::isfinite(value), "a number is not finite");
        return value;
    }
    // Braces evaluate from left to right.
    Vector3 vector() { return Vector3{real(), real(), real()}; }
    Quaternion quaternion() { return Quaternion{real(), real(), real(), real()}; }
    ColourValue colour() { return ColourValue{float(real()), float(real()), float(real()), float(real())}; }
    Quaternion rotation() {
        const Quaternion value = quaternion();
        return value.Dot(value) > 0 ? value : Quaternion::IDENTITY;
    }
    const String& text() {
        const auto index = get<uint32_t>();
        require(index < mStrings.size(), "a string index is out of range");
        // Each use is a copy, so a small file could otherwise ask for any amount of memory.
        mTextUsed += mStrings[index].size();
        require(mTextUsed < (1u << 30) + 16 * uint64_t(mFile.size()), "the strings are repeated too often");
        return mStrings[index];
    }
    /// Reads a length, lets `fields` read within it, and goes on at its end.
    template <class Fields> void record(Fields fields) {
        const auto length = get<uint32_t>();
        require(length <= mEnd - mAt, "a record runs past the end");
        mEnd = mAt + length;
        fields();
        mAt = std::exchange(mEnd, mFile.size());
    }
    Element element(unsigned depth = 1) {
        require(depth <= DEEPEST_ELEMENT, "the extension data is nested too deeply");
        Element read{text()};
        read.text = text();
        read.tail = text();
        for (auto count = get<uint32_t>(); count; --count) read.attributes.push_back({text(), text()});
        for (auto count = get<uint32_t>(); count; --count) read.children.push_back(element(depth + 1));
        return read;
    }
    Extension extension() { return std::make_shared<const Element>(element()); }
    Extension optionalExtension() { return flag() ? extension() : nullptr; }

    std::string_view mFile;
    size_t mAt = 0, mEnd;
    uint64_t mTextUsed = 0;
    std::vector<String> mStrings;
};

/// Goes through the file twice, first with no scene, so that nothing is created from one that is damaged.
class Loader : Reader {
public:
    Loader(std::string_view file, const LoadOptions& options) : Reader(file), mOptions(options) {}

    Loaded load(SceneNode& root) {
        for (auto count = get<uint32_t>(); count; --count) property();
        const size_t start = mAt;
        tree(nullptr);
        require(mAt == mEnd, "there are bytes after the tree");

        mAt = start;
        mTextUsed = 0;
        mScene = root.getCreator();
        undoLater(root);
        try {
            // What an earlier scene left on a node that has been emptied since is not part of this one.
            if (recall<LoadedRoot>(root) && root.getChildren().empty() && root.getAttachedObjects().empty())
                forgetNode(root);
            tree(&root);
            settings();
        } catch (...) {
            undo(root);
            throw;
        }
        for (SceneNode* tracker : mTrackers) startTracking(*tracker, root);
        LoadedRoot& loaded = note<LoadedRoot>(root);
        loaded.name = mRootName;
        loaded.extension = joined(loaded.extension, mLoaded.extension);
        return mLoaded;
    }

private:
    struct Fog {
        FogMode mode;
        ColourValue colour;
        Real density, start, end;
    };

    void undoLater(SceneNode& root) {
        mEarlierChildren = root.getChildren().size();
        mUndo.push_back([&root, data = root.getUserObjectBindings(), now = poseOf(root), first = initialPoseOf(root)] {
            root.getUserObjectBindings() = data;
            setPose(root, first);
            root.setInitialState();
            setPose(root, now);
        });
    }

    void undo(SceneNode& root) {
        for (MovableObject* made : mObjects) mScene->destroyMovableObject(made);
        for (const auto& step : mUndo) step();
        // OGRE searches for a child from the front, so any other order takes quadratic time.
        while (root.getChildren().size() > mEarlierChildren) root.removeChild(root.getChildren()[mEarlierChildren]);
        for (SceneNode* made : mNodes) mScene->destroySceneNode(made);
    }

    void property() {
        const auto type = get<uint16_t>();
        get<uint16_t>();
        record([&] {
            if (type == AMBIENT) mAmbient = colour();
            else if (type == BACKGROUND) mLoaded.background = colour();
            else if (type == FOG) mFog = Fog{FogMode(choice(4)), colour(), real(), real(), real()};
            else if (type >= SKY_BOX && type <= SKY_PLANE) mSkies.push_back(sky(Sky::Kind(type - SKY_BOX)));
            else if (type == SCENE_EXTENSION) mLoaded.extension = extension();
            else warn("a scene property of the unknown type " + hex(type) + " is skipped");
        });
    }

    Sky sky(Sky::Kind kind) {
        Sky read{kind, text()};
        read.active = flag();
        read.drawFirst = flag();
        read.distance = real();
        if (kind == Sky::Plane) read.normal = vector();
        else read.rotation = rotation();
        if (kind == Sky::Dome) read.curvature = real(), read.tiling = real();
        if (kind == Sky::Plane) read.scale = real(), read.tiling = real(), read.bow = real();
        if (!read.active) return read;
        requireModerate({read.distance, read.curvature, read.scale, read.bow});
        requireModerate({read.rotation.Dot(read.rotation), read.normal.squaredLength()});
        require(!read.normal.isZeroLength(), "a sky plane has no normal");
        return read;
    }

    /// OGRE makes vertices from these, and stops the program if one overflows.
    void requireModerate(std::initializer_list<Real> sizes) const {
        for (const Real size : sizes) require(std::abs(size) < 1e12, "a sky or plane is too large");
    }

    /// These come last, since a sky that has been replaced cannot be brought back.
    void settings() {
        for (const Sky& each : mSkies)
            if (each.active && !MaterialManager::getSingleton().getByName(each.material, mOptions.group))
                OGRE_EXCEPT(Exception::ERR_INVALIDPARAMS, "the sky's material '" + each.material + "' is missing", "");
        for (const Sky& each : mSkies)
            if (each.active) show(*mScene, each, mOptions.group);
        if (mAmbient) mScene->setAmbientLight(*mAmbient);
        if (mFog) mScene->setFog(mFog->mode, mFog->colour, mFog->density, mFog->start, mFog->end);
        Settings& kept = Settings::of(*mScene);
        kept.withoutAmbient = !mAmbient;
        kept.withFog = mFog.has_value();
        if (!mSkies.empty()) kept.skies = mSkies;
        if (mLoaded.background) kept.background = mLoaded.background;
    }

    void tree(SceneNode* root) {
        std::vector<std::pair<SceneNode*, uint32_t>> parents{node(root, true)};
        while (!parents.empty()) {
            auto& [parent, childrenLeft] = parents.back();
            if (childrenLeft--) parents.push_back(node(parent, false));
            else parents.pop_back();
        }
    }

    /// Returns the node and the number of its children.
    std::pair<SceneNode*, uint32_t> node(SceneNode* parent, bool isRoot) {
        require(get<uint16_t>() == NODE, "a node is expected");
        const auto flags = get<uint16_t>();
        require(flags < 2 * ANIMATIONS, "a node has flags that are not known");
        const String& name = prefixedName();
        const Transform pose{vector(), rotation(), vector()};
        const auto objects = get<uint32_t>(), children = get<uint32_t>();
        SceneNode* made = parent;
        if (isRoot) {
            mRootName = name;
        } else if (parent) {
            made = name.empty() ? parent->createChildSceneNode() : parent->createChildSceneNode(name);
            mNodes.push_back(made);
        }
        // A root with no transform leaves the node that it is loaded under where the game put it.
        if (made && (!isRoot || !pose.isIdentity())) {
            setPose(*made, pose);
            made->setInitialState();
        }
        annotations(made, flags);
        if (flags & LOOK) {
            const Target looked = target();  // the node's rotation has the turn already
            if (made) note<Look>(*made) = {looked, made->getOrientation()};
        }
        if (flags & TRACK) {
            const Target tracked = target();
            if (made) note<Track>(*made) = {tracked, false}, mTrackers.push_back(made);
        }
        for (auto count = flags & ANIMATIONS ? get<uint32_t>() : 0; count; --count) animation(made);
        for (auto count = objects; count; --count) object(made, objects - count);
        return {made, children};
    }

    /// It lasts until the next name is read.
    const String& prefixedName() {
        const String& name = text();
        return name.empty() || mOptions.prefix.empty() ? name : mPrefixed = mOptions.prefix + name;
    }

    Target target() { return {prefixedName(), vector(), vector(), Node::TransformSpace(choice(3))}; }

    void startTracking(SceneNode& tracker, SceneNode& root) {
        auto& [wanted, found] = note<Track>(tracker);
        if (wanted.node.empty()) return;
        SceneNode* tracked = wanted.node == mRootName ? &root : mScene->getSceneNode(wanted.node, false);
        found = tracked && tracked != &tracker;
        if (found) tracker.setAutoTracking(true, tracked, wanted.localDirection, wanted.point);
        else warn("the node '" + tracker.getName() + "' cannot track '" + wanted.node + "'");
    }

    /// The user data and the extension data.
    template <class Thing> void annotations(Thing* owner, uint16_t flags) {
        for (auto count = flags & USER_DATA ? get<uint32_t>() : 0; count; --count) {
            const String& key = text();
            require(key.rfind(MAGIC, 0) != 0, "a user data key is one of the loader's own");
            const auto set = [&](const auto& value) {
                if (owner) setUserValue(*owner, key, value);
            };
            const uint8_t type = choice(4);
            if (type == BOOL) set(flag());
            else if (type == FLOAT) set(real());
            else if (type == TEXT) set(text());
            else if (const auto number = get<int64_t>(); number == int(number)) set(int(number));
            else set(number);
        }
        if (flags & EXTENSION) {
            const Extension own = extension();
            if (owner) note<Extension>(*owner) = own;
        }
    }

    void animation(SceneNode* node) {
        const String name = prefixedName();
        const Real length = real();
        const bool spline = flag(), spherical = flag(), enabled = flag(), loops = flag();
        NodeAnimationTrack* track = nullptr;
        if (node) {
            Animation*& made = mAnimations[name];  // the tracks of several nodes may share a name
            if (!made) {
                made = mScene->createAnimation(name, length);
                mUndo.push_back([this, name] { mScene->destroyAnimation(name); });
                made->setInterpolationMode(spline ? Animation::IM_SPLINE : Animation::IM_LINEAR);
                made->setRotationInterpolationMode(spherical ? Animation::RIM_SPHERICAL : Animation::RIM_LINEAR);
                AnimationState* state = mScene->createAnimationState(name);
                state->setEnabled(enabled);
                state->setLoop(loops);
            } else if (length > made->getLength()) {
                made->setLength(length);
                mScene->getAnimationState(name)->setLength(length);
            }
            track = made->createNodeTrack(made->getNumNodeTracks(), node);
        }
        for (auto count = get<uint32_t>(); count; --count) {
            const Real time = real();
            const Transform pose{vector(), rotation(), vector()};
            const Extension own = optionalExtension();
            if (!track) continue;
            TransformKeyFrame* key = track->createNodeKeyFrame(time);
            key->setTranslate(pose.position);
            key->setRotation(pose.turn);
            key->setScale(pose.scale);
            if (own) note<AnimationExtensions>(*node).ofKeyFrame[{name, time}] = own;
        }
        const Extension own = optionalExtension();
        if (own && node) note<AnimationExtensions>(*node).ofWhole[name] = own;
    }

    void object(SceneNode* node, size_t place) {
        const auto type = get<uint16_t>(), flags = get<uint16_t>();
        record([&] {
            const String& name = prefixedName();
            if (type <= UNKNOWN || type > PLANE) return foreign({type, name, {}}, flags, node, place);
            const String& usable = name.empty() ? mPrefixed = newName("bscene/") : name;
            MovableObject* made = nullptr;
            Materials materials;
            if (type == ENTITY) made = entity(usable, materials.whole);
            else if (type == LIGHT) made = light(usable);
            else if (type == CAMERA) made = camera(usable);
            else if (type == BILLBOARD_SET) made = billboardSet(usable);
            else if (type == PARTICLE_SYSTEM) made = particleSystem(usable);
            else made = plane(usable, materials.whole);
            if (made) node->attachObject(made);
            if (made && name.empty()) note<NoName>(*made);
            annotations(made, flags);
            if (flags & SUBMESH_MATERIALS && type == ENTITY) submeshMaterials(materials);
            if (made && (type == ENTITY || type == PLANE)) setMaterials(*static_cast<Entity*>(made), materials);
        });
    }

    /// Lists a new object for `undo`.
    template <class Object> Object* created(Object* made) {
        mObjects.push_back(made);
        return made;
    }

    Entity* entity(const String& name, String& material) {
        const String& mesh = text();
        material = text();
        const bool shadows = flag(), visible = flag();
        if (!mScene) return nullptr;
        Entity* made = created(mScene->createEntity(name, mesh, mOptions.group));
        made->setCastShadows(shadows);
        made->setVisible(visible);
        return made;
    }

    void submeshMaterials(Materials& materials) {
        materials.variantOf = text();
        for (auto count = get<uint32_t>(); count; --count) {
            const auto index = get<uint32_t>();
            materials.parts[index] = text();
        }
    }

    void setMaterials(Entity& owner, const Materials& materials) {
        if (materials == Materials()) return;
        if (!materials.whole.empty()) owner.setMaterialName(materials.whole, mOptions.group);
        for (const auto& [index, material] : materials.parts)
            if (index < owner.getNumSubEntities() && !material.empty())
                owner.getSubEntity(index)->setMaterialName(material, mOptions.group);
        noteIfAltered(owner, materials, materialsOf(owner));
    }

    Light* light(const String& name) {
        const uint8_t type = choice(4);
        const bool shadows = flag(), visible = flag();
        const ColourValue diffuse = colour(), specular = colour();
        const Real power = real(), range = real(), constant = real(), linear = real(), quadratic = real();
        const Real inner = real(), outer = real(), falloff = real(), width = real(), height = real();
        if (!mScene) return nullptr;
        Light* made = created(mScene->createLight(name));
        // Where OGRE has no rect lights, a spot is the nearest thing.
        made->setType(type == POINT ? Light::LT_POINT
                      : type == DIRECTIONAL ? Light::LT_DIRECTIONAL : Light::LT_SPOTLIGHT);
#if OGRE_VERSION_MAJOR >= 14
        if (type == RECT) made->setType(Light::LT_RECTLIGHT), made->setSourceSize(width, height);
#endif
#ifdef BSCENE_OWN_POSES
        made->setDirection(Vector3::NEGATIVE_UNIT_Z);
#endif
        made->setCastShadows(shadows);
        made->setVisible(visible);
        made->setDiffuseColour(diffuse);
        made->setSpecularColour(specular);
        made->setPowerScale(power);
        made->setAttenuation(range, constant, linear, quadratic);
        made->setSpotlightRange(Radian(inner), Radian(outer), falloff);
        noteIfAltered(*made, LightShape{type, width, height}, shapeOf(*made));
        return made;
    }

    Camera* camera(const String& name) {
        const bool orthographic = flag();
        const Real fov = real(), aspect = real(), nearClip = real(), farClip = real(), height = real();
        require(nearClip > 0, "a camera's near distance is not above zero");
        if (!mScene) return nullptr;
        Camera* made = created(mScene->createCamera(name));
        made->setProjectionType(orthographic ? PT_ORTHOGRAPHIC : PT_PERSPECTIVE);
        made->setFOVy(Radian(fov));
        made->setAspectRatio(aspect);
        made->setNearClipDistance(nearClip);
        made->setFarClipDistance(farClip);
        if (height > 0) made->setOrthoWindowHeight(height);
        noteIfAltered(*made, height, orthoHeightOf(*made));
        return made;
    }

    BillboardSet* billboardSet(const String& name) {
        const String& material = text();
        const Real width = real(), height = real();
        const uint8_t type = choice(5), origin = choice(9);
        const auto count = get<uint32_t>();
        BillboardSet* made = mScene ? created(mScene->createBillboardSet(name, std::max(count, 1u))) : nullptr;
        if (made) {
            // Unlike an entity, a billboard set throws at a missing material.
            const MaterialPtr found = MaterialManager::getSingleton().getByName(material, mOptions.group);
            if (found) made->setMaterial(found);
            else if (!material.empty()) LogManager::getSingleton().logError("bscene: no material " + material);
            noteIfAltered(*made, material, made->getMaterialName());
            made->setDefaultDimensions(width, height);
            made->setBillboardType(BillboardType(type));
            made->setBillboardOrigin(BillboardOrigin(origin));
        }
        for (auto left = count; left; --left) billboard(made);
        return made;
    }

    void billboard(BillboardSet* set) {
        const Vector3 position = vector();
        const Real turn = real();
        const ColourValue tint = colour();
        const auto size = flag() ? std::optional(Vector2{real(), real()}) : std::nullopt;
        const Extension own = optionalExtension();
        if (!set) return;
        Billboard* made = set->createBillboard(position, tint);
        made->setRotation(Radian(turn));
        if (size) made->setDimensions(size->x, size->y);
        if (own || made->getColour() != tint) note<BillboardNotes>(*set)[made] = {tint, made->getColour(), own};
    }

    ParticleSystem* particleSystem(const String& name) {
        const String& pattern = text();
        if (!mScene) return nullptr;
        ParticleSystem* made = created(mScene->createParticleSystem(name, pattern));
        note<ParticleTemplate>(*made) = {pattern};
        return made;
    }

    Entity* plane(const String& name, String& material) {
        material = text();
        PlaneShape shape;
        shape.normal = vector(), shape.up = vector();
        shape.distance = real(), shape.width = real(), shape.height = real();
        shape.xSegments = get<uint32_t>(), shape.ySegments = get<uint32_t>(), shape.uvSets = get<uint32_t>();
        shape.uTile = real(), shape.vTile = real(), shape.hasNormals = flag();
        const uint64_t cells = uint64_t(shape.xSegments) * shape.ySegments;
        require(cells && cells < 1 << 24 && shape.uvSets <= OGRE_MAX_TEXTURE_COORD_SETS,
                "a plane's segments or UV sets are out of range");
        requireModerate({shape.normal.length(), shape.up.length(), shape.distance, shape.width, shape.height});
        if (!mScene) return nullptr;
        const MeshPtr mesh = planeMesh(name, shape, groupOf(material, mOptions.group));
        mUndo.push_back([mesh] { MeshManager::getSingleton().remove(mesh); });
        Entity* made = created(mScene->createEntity(name, mesh));
        note<PlaneShape>(*made) = shape;
        return made;
    }

    /// An Unknown, a game's own type, or a type of a later version. All are kept for `save`, created or not.
    void foreign(Custom read, uint16_t flags, SceneNode* node, size_t place) {
        if (read.type >= FIRST_CUSTOM) {
            read.bytes = take(get<uint32_t>());
        } else if (read.type == UNKNOWN) {
            read.bytes = text();
        } else {
            if (node) warn("the object '" + read.name + "' has the unknown type " + hex(read.type));
            read = {UNKNOWN, read.name, hex(read.type)};
            flags = 0;  // nothing says where the parts of such a record begin
        }
        const bool isAsked = node && read.type != UNKNOWN && mOptions.createCustom;
        if (MovableObject* made = isAsked ? mOptions.createCustom(read, *node) : nullptr) {
            mUndo.push_back([this, name = made->getName(), type = made->getMovableType(), made] {
                if (mScene->hasMovableObject(name, type) && mScene->getMovableObject(name, type) == made)
                    mScene->destroyMovableObject(made);
            });
            if (!made->isAttached()) node->attachObject(made);
            note<Custom>(*made) = read;
            return annotations(made, flags);
        }
        Absent absent{place, read, {}};
        annotations(node ? &absent.data : nullptr, flags);
        if (node) note<std::vector<Absent>>(*node).push_back(absent);
    }

    static String hex(uint16_t type) { return StringUtil::format("0x%04x", type); }

    const LoadOptions& mOptions;
    SceneManager* mScene = nullptr;
    String mRootName, mPrefixed;
    std::optional<ColourValue> mAmbient;
    std::optional<Fog> mFog;
    std::vector<Sky> mSkies;
    std::vector<SceneNode*> mTrackers;
    std::unordered_map<String, Animation*> mAnimations;
    Loaded mLoaded;

    // What a load that fails has to take back.
    size_t mEarlierChildren = 0;
    std::vector<SceneNode*> mNodes;
    std::vector<MovableObject*> mObjects;
    std::vector<std::function<void()>> mUndo;
};

/// Gathers the strings and records of a file.
class Writer {
protected:
    template <class... Values> void put(const Values&... values) { (one(values), ...); }

    template <class Number> static void patch(std::string& bytes, size_t at, Number value) {
        std::memcpy(&bytes[at], &value, sizeof value);
    }
    /// Writes a type, flags and a length around `fields`, which returns the flags.
    template <class Fields> void record(uint16_t type, Fields fields) {
        const size_t start = mBody.size();
        put(type, uint16_t(0), uint32_t(0));
        const uint16_t flags = fields();
        patch(mBody, start + 2, flags);
        patch(mBody, start + 4, uint32_t(mBody.size() - start - 8));
    }
    std::string file() const {
        std::string bytes = std::string(MAGIC) + std::string(HEADER_SIZE - MAGIC.size(), 0) + mLengths + mTexts + mBody;
        if (bytes.size() > UINT32_MAX) throw Error("the scene is too large for a .bscene");
        patch(bytes, 8, VERSION);
        patch(bytes, 16, uint32_t(bytes.size()));
        patch(bytes, 20, uint32_t(mIndices.size()));
        patch(bytes, 12, crc32(std::string_view(bytes).substr(CHECKED_FROM)));
        return bytes;
    }

    std::string mBody;

private:
    template <class Number> static void append(std::string& bytes, Number value) {
        bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
    }
    template <class Number> std::enable_if_t<std::is_integral_v<Number>> one(Number value) { append(mBody, value); }
    void one(double value) {
        if (!std::isfinite(float(value))) throw Error("the scene has a number that is not finite");
        append(mBody, float(value));
    }
    void one(Radian angle) { one(angle.valueRadians()); }
    void one(const Vector3& v) { put(v.x, v.y, v.z); }
    void one(const Quaternion& q) { put(q.w, q.x, q.y, q.z); }
    void one(const ColourValue& c) { put(c.r, c.g, c.b, c.a); }
    void one(const Transform& pose) { put(pose.position, pose.turn, pose.scale); }
    void one(const Target& t) { put(t.node, t.point, t.localDirection, uint8_t(t.space)); }
    void one(const Element& element) {
        put(element.tag, element.text, element.tail, uint32_t(element.attributes.size()));
        for (const auto& [name, value] : element.attributes) put(name, value);
        put(uint32_t(element.children.size()));
        for (const Element& child : element.children) one(child);
    }
    /// Whether there is one, and then the element.
    void one(const Extension& extension) {
        one(extension != nullptr);
        if (extension) one(*extension);
    }
    void one(const String& text) {
        const auto [entry, isNew] = mIndices.try_emplace(text, uint32_t(mIndices.size()));
        if (isNew) append(mLengths, uint32_t(text.size())), mTexts += text;
        one(entry->second);
    }

    std::unordered_map<String, uint32_t> mIndices{{"", 0}};
    std::string mLengths = std::string(4, 0), mTexts;
};

class Saver : Writer {
public:
    Saver(const std::filesystem::path& path, const SaveOptions& options) : mPath(path), mOptions(options) {}

    Saved save(SceneNode& root) {
        mRoot = &root;
        mScene = root.getCreator();
        for (const auto& named : mScene->getAnimations())
            for (const auto& track : named.second->_getNodeTrackList())
                mTracks[track.second->getAssociatedNode()].push_back(track.second);
        const std::vector<SceneNode*> nodes = depthFirst(root);
        properties(sceneExtension(nodes));
        for (SceneNode* each : nodes) node(*each);
        const std::string bytes = file();
        for (const auto& [mesh, name] : mMeshFiles)
            MeshSerializer().exportMesh(mesh, (mPath.parent_path() / name).string());
        // An earlier save stays whole if this one fails.
        auto partial = mPath;
        std::ofstream stream(partial += ".part", std::ios::binary);
        stream.write(bytes.data(), std::streamsize(bytes.size()));
        stream.close();
        if (!stream) throw Error("cannot write " + partial.string());
        std::filesystem::rename(partial, mPath);
        return mSaved;
    }

private:
    static std::vector<SceneNode*> depthFirst(SceneNode& root) {
        std::vector<SceneNode*> nodes, pending{&root};
        while (!pending.empty()) {
            nodes.push_back(pending.back());
            pending.pop_back();
            const auto& children = nodes.back()->getChildren();
            for (auto number = children.size(); number--;) pending.push_back(static_cast<SceneNode*>(children[number]));
        }
        return nodes;
    }

    /// The game's own parts of all the scenes that were loaded into this tree, as one element.
    static Extension sceneExtension(const std::vector<SceneNode*>& nodes) {
        Extension all;
        for (const SceneNode* each : nodes)
            if (const auto* loaded = recall<LoadedRoot>(*each)) all = joined(all, loaded->extension);
        return all;
    }

    void properties(const Extension& extension) {
        const Settings& kept = Settings::of(*mScene);
        uint32_t count = 0;
        put(count);
        const auto property = [&](uint16_t type, const auto&... fields) {
            record(type, [&] { return put(fields...), 0; });
            patch(mBody, 0, ++count);
        };
        const ColourValue ambient = mScene->getAmbientLight();
        if (!kept.withoutAmbient || ambient != ColourValue::Black) property(AMBIENT, ambient);
        if (kept.background) property(BACKGROUND, *kept.background);
        if (kept.withFog || mScene->getFogMode() != FOG_NONE)
            property(FOG, uint8_t(mScene->getFogMode()), mScene->getFogColour(), mScene->getFogDensity(),
                     mScene->getFogStart(), mScene->getFogEnd());
        for (const Sky& each : skies(kept.skies)) {
            const auto as = [&](uint16_t type, const auto&... fields) {
                property(type, each.material, each.active, each.drawFirst, each.distance, fields...);
            };
            if (each.kind == Sky::Box) as(SKY_BOX, each.rotation);
            else if (each.kind == Sky::Dome) as(SKY_DOME, each.rotation, each.curvature, each.tiling);
            else as(SKY_PLANE, each.normal, each.scale, each.tiling, each.bow);
        }
        if (extension) property(SCENE_EXTENSION, *extension);
    }

    /// The known skies, switched off if the engine no longer shows any of them.
    std::vector<Sky> skies(std::vector<Sky> known) {
        bool anyShown = false;
        for (const String& material : shownSkies(*mScene)) {
            const auto hasIt = [&](const Sky& each) { return each.active && each.material == material; };
            (std::any_of(known.begin(), known.end(), hasIt) ? anyShown : mSaved.unknownSky) = true;
        }
        for (Sky& each : known) each.active &= anyShown;
        return known;
    }

    const String& nameOf(const SceneNode& saved) const {
        if (&saved != mRoot) return saved.getName();
        const auto* loaded = recall<LoadedRoot>(saved);
        return loaded ? loaded->name : BLANKSTRING;
    }

    void node(SceneNode& saved) {
        std::vector<MovableObject*> own, posed;
        for (MovableObject* each : saved.getAttachedObjects()) (ownPose(*each) ? posed : own).push_back(each);
        static const std::vector<Absent> none;
        const auto* noted = recall<std::vector<Absent>>(saved);
        const std::vector<Absent>& absent = noted ? *noted : none;
        const size_t start = mBody.size();
        const Transform pose = restPose(saved);
        put(uint16_t(NODE), uint16_t(0), nameOf(saved), pose);
        put(uint32_t(own.size() + absent.size()), uint32_t(saved.getChildren().size() + posed.size()));
        uint16_t flags = annotations(saved);
        flags |= targets(saved, pose.turn);
        if (const auto tracks = mTracks.find(&saved); tracks != mTracks.end()) {
            flags |= ANIMATIONS;
            put(uint32_t(tracks->second.size()));
            for (const NodeAnimationTrack* track : tracks->second) animation(*track, saved);
        }
        patch(mBody, start + 2, flags);
        for (size_t made = 0, kept = 0; made < own.size() || kept < absent.size();) {
            if (kept == absent.size() || (made < own.size() && made + kept < absent[kept].place)) object(*own[made++]);
            else foreign(absent[kept].record, absent[kept].data), ++kept;
        }
        for (MovableObject* each : posed) {
            const auto [position, turn] = *ownPose(*each);
            put(uint16_t(NODE), uint16_t(0), BLANKSTRING, position, turn, Vector3(1), uint32_t(1), uint32_t(0));
            object(*each);
        }
    }

    /// Where the node is, leaving aside what animations and tracking have done to it.
    Transform restPose(const SceneNode& saved) const {
        Transform pose = poseOf(saved);
        const Transform initial = initialPoseOf(saved);
        const auto tracks = mTracks.find(&saved);
        if (tracks != mTracks.end() && (!initial.isIdentity() || isPlaying(tracks->second))) return initial;
        if (saved.getAutoTrackTarget() && recall<Track>(saved)) pose.turn = initial.turn;
        return pose;
    }

    /// Returns the flags of those that were written.
    uint16_t targets(const SceneNode& saved, const Quaternion& turn) {
        uint16_t flags = 0;
        if (const auto* look = recall<Look>(saved); look && look->turn == turn) put(look->target), flags |= LOOK;
        const auto* track = recall<Track>(saved);
        if (const SceneNode* tracked = saved.getAutoTrackTarget()) {
            const String& name = nameOf(*tracked).empty() ? tracked->getName() : nameOf(*tracked);
            if (name.empty()) return warn("the node that '" + saved.getName() + "' tracks has no name to save"), flags;
            const auto space = track ? track->target.space : Node::TS_PARENT;
            put(Target{name, saved.getAutoTrackOffset(), saved.getAutoTrackLocalDirection(), space}), flags |= TRACK;
        } else if (track && !track->found) {
            put(track->target), flags |= TRACK;
        }
        return flags;
    }

    /// The pose of a light or camera within its node, if it has one. It is saved as a child node.
    static std::optional<std::pair<Vector3, Quaternion>> ownPose([[maybe_unused]] const MovableObject& saved) {
        std::pair pose{Vector3::ZERO, Quaternion::IDENTITY};
#ifdef BSCENE_OWN_POSES
        if (auto* camera = dynamic_cast<const Camera*>(&saved))
            pose = {camera->getPosition(), camera->getOrientation()};
        if (auto* light = dynamic_cast<const Light*>(&saved)) {
            pose.first = light->getPosition();
            if (light->getType() != Light::LT_POINT)
                pose.second = Vector3::NEGATIVE_UNIT_Z.getRotationTo(light->getDirection());
        }
#endif
        if (pose.first == Vector3::ZERO && pose.second == Quaternion::IDENTITY) return {};
        return pose;
    }

    const AnimationState* stateOf(const NodeAnimationTrack& track) const {
        const String& name = track.getParent()->getName();
        return mScene->hasAnimationState(name) ? mScene->getAnimationState(name) : nullptr;
    }
    bool isPlaying(const std::vector<NodeAnimationTrack*>& tracks) const {
        return std::any_of(tracks.begin(), tracks.end(), [&](auto* track) {
            return stateOf(*track) && stateOf(*track)->getEnabled();
        });
    }

    void animation(const NodeAnimationTrack& track, const SceneNode& owner) {
        const Animation& whole = *track.getParent();
        const String& name = whole.getName();
        const AnimationState* state = stateOf(track);
        const size_t count = track.getNumKeyFrames();
        if (count > UINT16_MAX) throw Error("the animation '" + name + "' has more keyframes than OGRE can list");
        const auto* noted = recall<AnimationExtensions>(owner);
        const auto find = [](const auto& extensions, const auto& key) {
            const auto found = extensions.find(key);
            return found == extensions.end() ? nullptr : found->second;
        };
        put(name, whole.getLength(), whole.getInterpolationMode() == Animation::IM_SPLINE);
        put(whole.getRotationInterpolationMode() == Animation::RIM_SPHERICAL);
        put(state && state->getEnabled(), state && state->getLoop(), uint32_t(count));
        for (uint16_t number = 0; number < count; ++number) {
            const TransformKeyFrame& key = *track.getNodeKeyFrame(number);
            put(key.getTime(), key.getTranslate(), key.getRotation(), key.getScale());
            put(noted ? find(noted->ofKeyFrame, std::pair(name, key.getTime())) : nullptr);
        }
        put(noted ? find(noted->ofWhole, name) : nullptr);
    }

    /// The user data and the extension data. Returns the flags of those that were written.
    uint16_t annotations(Owner owner) {
        UserKeys keys(mOptions.userKeys.begin(), mOptions.userKeys.end());
        if (const auto* noted = recall<UserKeys>(owner)) keys.insert(noted->begin(), noted->end());
        const uint16_t flags = userData(owner.data, keys);
        const auto* extension = recall<Extension>(owner);
        if (!extension || !*extension) return flags;
        put(**extension);
        return flags | EXTENSION;
    }

    uint16_t userData(const UserObjectBindings& owner, const UserKeys& keys) {
        const size_t start = mBody.size();
        uint32_t count = 0;
        put(count);
        for (const String& key : keys) {
            const Any& value = owner.getUserAny(key);
            if (!value.has_value()) continue;
            const String fault = "the user data '" + key + "' is no bool, int, int64_t, Real or String";
            if (userValue(key, value)) ++count;
            else if (std::count(mOptions.userKeys.begin(), mOptions.userKeys.end(), key)) throw Error(fault);
            else warn(fault);
        }
        if (count) patch(mBody, start, count);
        else mBody.resize(start);
        return count ? USER_DATA : 0;
    }

    bool userValue(const String& key, const Any& value) {
        if (auto* truth = any_cast<bool>(&value)) put(key, uint8_t(BOOL), *truth);
        else if (auto* number = any_cast<int>(&value)) put(key, uint8_t(INTEGER), int64_t(*number));
        else if (auto* wide = any_cast<int64_t>(&value)) put(key, uint8_t(INTEGER), *wide);
        else if (auto* real = any_cast<Real>(&value)) put(key, uint8_t(FLOAT), *real);
        else if (auto* text = any_cast<String>(&value)) put(key, uint8_t(TEXT), *text);
        else return false;
        return true;
    }

    void object(MovableObject& saved) {
        const auto described = mOptions.describeCustom ? mOptions.describeCustom(saved) : std::nullopt;
        if (described && described->type < FIRST_CUSTOM) throw Error("a game's own types start at 0x8000");
        const auto* pattern = recall<ParticleTemplate>(saved);
        if (const Custom* own = described ? &*described : recall<Custom>(saved)) foreign(*own, saved);
        else if (auto* model = dynamic_cast<Entity*>(&saved)) entity(*model);
        else if (auto* lamp = dynamic_cast<Light*>(&saved)) as(LIGHT, saved, [&] { light(*lamp); });
        else if (auto* eye = dynamic_cast<Camera*>(&saved)) as(CAMERA, saved, [&] { camera(*eye); });
        else if (auto* set = dynamic_cast<BillboardSet*>(&saved)) as(BILLBOARD_SET, saved, [&] { billboardSet(*set); });
        else if (pattern) as(PARTICLE_SYSTEM, saved, [&] { put(pattern->name); });
        else as(UNKNOWN, saved, [&] { put(saved.getMovableType()); }), mSaved.unknown.push_back(&saved);
    }

    /// Writes an object's record around its `fields`.
    template <class Fields>
    void as(uint16_t type, const MovableObject& saved, Fields fields, const Materials& materials = {}) {
        record(type, [&]() -> uint16_t {
            put(recall<NoName>(saved) ? BLANKSTRING : saved.getName());
            fields();
            const uint16_t flags = annotations(saved);
            if (materials.parts.empty() && materials.variantOf.empty()) return flags;
            put(materials.variantOf, uint32_t(materials.parts.size()));
            for (const auto& [index, material] : materials.parts) put(index, material);
            return flags | SUBMESH_MATERIALS;
        });
    }

    void foreign(const Custom& saved, Owner owner) {
        record(saved.type, [&] {
            put(saved.name);
            if (saved.type == UNKNOWN) put(saved.bytes);
            else put(uint32_t(saved.bytes.size())), mBody += saved.bytes;
            return annotations(owner);
        });
    }

    void entity(const Entity& saved) {
        const Materials materials = asInFile(saved, materialsOf(saved));
        const bool shadows = saved.MovableObject::getCastShadows(), visible = saved.getVisible();
        // A plane's record cannot say that it is hidden or casts no shadows.
        if (const auto* shape = recall<PlaneShape>(saved); shape && shadows && visible)
            as(PLANE, saved, [&] { plane(*shape, materials.whole); });
        else as(ENTITY, saved, [&] { put(meshName(*saved.getMesh()), materials.whole, shadows, visible); }, materials);
    }

    void plane(const PlaneShape& shape, const String& material) {
        put(material, shape.normal, shape.up, shape.distance, shape.width, shape.height);
        put(shape.xSegments, shape.ySegments, shape.uvSets, shape.uTile, shape.vTile, shape.hasNormals);
    }

    /// A mesh that was made at run time gets a file beside the scene. OGRE's own prefabs need none.
    const String& meshName(const Mesh& mesh) {
        if (!mesh.isManuallyLoaded() || mesh.getGroup() == RGN_INTERNAL) return mesh.getName();
        String& name = mMeshFiles[&mesh];
        if (name.empty()) {
            String flat = mesh.getName().substr(0, 80);
            std::replace_if(flat.begin(), flat.end(), [](unsigned char c) { return c > 127 || !std::isalnum(c); }, '_');
            name = mPath.stem().string() + "_" + std::to_string(mMeshFiles.size()) + "_" + flat + ".mesh";
        }
        return name;
    }

    void light(const Light& saved) {
        const auto [type, width, height] = asInFile(saved, shapeOf(saved));
        put(type, saved.getCastShadows(), saved.getVisible(), saved.getDiffuseColour(), saved.getSpecularColour());
        put(saved.getPowerScale(), saved.getAttenuationRange(), saved.getAttenuationConstant());
        put(saved.getAttenuationLinear(), saved.getAttenuationQuadric(), saved.getSpotlightInnerAngle());
        put(saved.getSpotlightOuterAngle(), saved.getSpotlightFalloff(), width, height);
    }

    void camera(const Camera& saved) {
        const bool orthographic = saved.getProjectionType() == PT_ORTHOGRAPHIC;
        put(orthographic, saved.getFOVy(), saved.getAspectRatio(), saved.getNearClipDistance());
        put(saved.getFarClipDistance(), asInFile(saved, orthoHeightOf(saved)));
    }

    void billboardSet(const BillboardSet& saved) {
        put(asInFile(saved, saved.getMaterialName()), saved.getDefaultWidth(), saved.getDefaultHeight());
        put(uint8_t(saved.getBillboardType()), uint8_t(saved.getBillboardOrigin()), uint32_t(saved.getNumBillboards()));
        const auto* notes = recall<BillboardNotes>(saved);
        for (int number = 0; number < int(saved.getNumBillboards()); ++number) {
            const Billboard& each = *saved.getBillboard(unsigned(number));
            const ColourValue tint = each.getColour();
            const BillboardNote noted = notes && notes->count(&each) ? notes->at(&each) : BillboardNote{tint, tint, {}};
            put(each.getPosition(), each.getRotation(), tint == noted.inEngine ? noted.inFile : tint);
            put(each.hasOwnDimensions());
            if (each.hasOwnDimensions()) put(each.getOwnWidth(), each.getOwnHeight());
            put(noted.extension);
        }
    }

    std::filesystem::path mPath;
    const SaveOptions& mOptions;
    SceneManager* mScene = nullptr;
    const SceneNode* mRoot = nullptr;
    std::unordered_map<const Node*, std::vector<NodeAnimationTrack*>> mTracks;
    std::unordered_map<const Mesh*, String> mMeshFiles;
    Saved mSaved;
};

}  // namespace detail

/// Creates the scene in these bytes under `root`. If it throws, the scene is as it was before.
inline Loaded loadBytes(std::string_view file, Ogre::SceneNode* root, const LoadOptions& options = {}) {
    return detail::Loader(file, options).load(*root);
}

/// The same for what a stream holds.
inline Loaded loadStream(const Ogre::DataStreamPtr& stream, Ogre::SceneNode* root, const LoadOptions& options = {}) {
    Ogre::MemoryDataStream bytes(stream);
    try {
        return loadBytes({reinterpret_cast<const char*>(bytes.getPtr()), bytes.size()}, root, options);
    } catch (const Error& error) {
        throw Error(stream->getName() + ": " + error.what());
    }
}

/// The same for a file in OGRE's resource locations.
inline Loaded load(const Ogre::String& name, Ogre::SceneNode* root, const LoadOptions& options = {}) {
    return loadStream(Ogre::ResourceGroupManager::getSingleton().openResource(name, options.group), root, options);
}

/// Saves `root` and all under it, with the ambient light, fog and sky. Meshes made at run time are written beside it.
inline Saved save(Ogre::SceneNode* root, const std::filesystem::path& path, const SaveOptions& options = {}) {
    return detail::Saver(path, options).save(*root);
}

/// Lets SceneNode::loadChildren and saveChildren take .bscene files. False before OGRE 13, which lacks those.
inline bool registerCodec([[maybe_unused]] LoadOptions loading = {}, [[maybe_unused]] SaveOptions saving = {}) {
#if OGRE_VERSION_MAJOR >= 13
    using namespace Ogre;
    static struct : Codec {
        String getType() const override { return "bscene"; }
        String magicNumberToFileExt(const char*, size_t) const override { return {}; }
        void decode(const DataStreamPtr& stream, const Any& root) const override {
            loadStream(stream, any_cast<SceneNode*>(root), loadOptions);
        }
        void encodeToFile(const Any& root, const String& path) const override {
            const Saved saved = save(any_cast<SceneNode*>(root), path, saveOptions);
            for (const auto* each : saved.unknown) detail::warn("'" + each->getName() + "' is saved as Unknown");
            if (saved.unknownSky) detail::warn("the sky is not saved");
        }
        LoadOptions loadOptions;
        SaveOptions saveOptions;
    } codec;
    codec.loadOptions = std::move(loading);
    codec.saveOptions = std::move(saving);
    if (!Codec::isCodecRegistered(codec.getType())) Codec::registerCodec(&codec);
#endif
    return OGRE_VERSION_MAJOR >= 13;
}

/// The game's own attributes and elements of a node or object.
template <class NodeOrObject> Extension extensionOf(const NodeOrObject* owner) {
    const auto* found = detail::recall<Extension>(*owner);
    return found ? *found : nullptr;
}

/// The keys of the user data that a node or object got from `load` and `setUserData`.
template <class NodeOrObject> std::vector<Ogre::String> userKeysOf(const NodeOrObject* owner) {
    const auto* keys = detail::recall<detail::UserKeys>(*owner);
    return keys ? std::vector(keys->begin(), keys->end()) : std::vector<Ogre::String>();
}

// For editors: the rest do what OGRE's own calls do, and remember it for `save`.

/// Sets a truth value, a number or a text on a node or object.
template <class NodeOrObject, class Value> void setUserData(NodeOrObject* owner, const Ogre::String& key, const Value& value) {
    const auto set = [&](const auto& typed) { detail::setUserValue(*owner, key, typed); };
    if constexpr (std::is_same_v<Value, bool> || std::is_same_v<Value, int>) set(value);
    else if constexpr (std::is_integral_v<Value>) set(int64_t(value));
    else if constexpr (std::is_floating_point_v<Value>) set(Ogre::Real(value));
    else set(Ogre::String(value));
}

/// The element's tag is its owner's in DotScene, such as `node` or `entity`.
template <class NodeOrObject> void setExtension(NodeOrObject* owner, Element element) {
    detail::note<Extension>(*owner) = std::make_shared<const Element>(std::move(element));
}

/// The game's own part of `<scene>`, for a scene that is saved from `root`.
inline void setSceneExtension(Ogre::SceneNode* root, Element element) {
    detail::note<detail::LoadedRoot>(*root).extension = std::make_shared<const Element>(std::move(element));
}

/// Shows this sky and no other, or none if it is not active.
inline void setSky(Ogre::SceneManager* scene, const Sky& sky, const Ogre::String& group = Ogre::RGN_AUTODETECT) {
    scene->setSkyBox(false, {});
    scene->setSkyDome(false, {});
    scene->setSkyPlane(false, {}, {});
    if (sky.active) detail::show(*scene, sky, group);
    detail::Settings::of(*scene).skies = {sky};
}

/// The colour is only saved: it is for the game's viewport.
inline void setBackground(Ogre::SceneManager* scene, std::optional<Ogre::ColourValue> colour) {
    detail::Settings::of(*scene).background = colour;
}

/// Turns the node to the target. It is saved until the node is turned again.
inline void setLookTarget(Ogre::SceneNode* node, Target target) {
    Ogre::Vector3 point = target.point;
    if (!target.node.empty()) {
        point = node->getCreator()->getSceneNode(target.node)->_getDerivedPosition();
        target.space = Ogre::Node::TS_WORLD;
    }
    node->lookAt(point, target.space, target.localDirection);
    detail::note<detail::Look>(*node) = {target, node->getOrientation()};
}

inline Ogre::ParticleSystem* createParticleSystem(Ogre::SceneManager* scene, const Ogre::String& name,
                                                  const Ogre::String& templateName) {
    Ogre::ParticleSystem* made = scene->createParticleSystem(name, templateName);
    detail::note<detail::ParticleTemplate>(*made) = {templateName};
    return made;
}

inline Ogre::Entity* createPlane(Ogre::SceneManager* scene, const Ogre::String& name, const PlaneShape& shape,
                                 const Ogre::String& group = Ogre::RGN_DEFAULT) {
    Ogre::Entity* made = scene->createEntity(name, detail::planeMesh(name, shape, group));
    detail::note<PlaneShape>(*made) = shape;
    return made;
}

/// Drops what `load` put on this node. The root node outlives clearScene, so call this when starting a new scene.
inline void forget(Ogre::SceneNode* node) { detail::forgetNode(*node); }

}  // namespace bscene

#ifdef _MSC_VER
#pragma warning(pop)
#else
#pragma GCC diagnostic pop
#endif
