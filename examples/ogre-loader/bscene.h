// Loads and saves .bscene files (version 1, docs/bscene.md) in OGRE 1.12 to 14. C++17; needs only OgreMain.
//
//     bscene::load("level.bscene", sceneManager->getRootSceneNode());
//     bscene::save(sceneManager->getRootSceneNode(), "saved/level.bscene");
#pragma once

#include <Ogre.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string_view>
#include <unordered_map>
#include <utility>

static_assert(OGRE_ENDIAN == OGRE_ENDIAN_LITTLE, "numbers are copied as they lie in the file");

// Until OGRE 13, lights and cameras had a pose of their own besides their node's.
#if OGRE_VERSION_MAJOR < 13 || defined(OGRE_NODELESS_POSITIONING)
#define BSCENE_OWN_POSES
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

struct LoadOptions {
    Ogre::String group = Ogre::RGN_AUTODETECT;
    /// What it returns is attached to the node and given the record's user data. It may return null.
    std::function<Ogre::MovableObject*(const Custom&, Ogre::SceneNode&)> createCustom;
};

struct SaveOptions {
    /// Asked first about every object. With no answer, one of an unsupported type is saved as Unknown.
    std::function<std::optional<Custom>(const Ogre::MovableObject&)> describeCustom;
    /// The user data to save. OGRE cannot list the keys that a node or object has.
    std::vector<Ogre::String> userKeys;
};

struct Loaded {
    std::optional<Ogre::ColourValue> background;  ///< For the viewport.
};

namespace detail {
using namespace Ogre;

inline constexpr std::string_view MAGIC = "\x89" "BSC\r\n\x1a\n";
inline constexpr uint32_t VERSION = 1, CHECKED_FROM = 16, HEADER_SIZE = 24;

enum Type : uint16_t {
    NODE = 0x01,
    UNKNOWN = 0x10, ENTITY, LIGHT, CAMERA, BILLBOARD_SET, PARTICLE_SYSTEM, PLANE,
    AMBIENT = 0x100, BACKGROUND, FOG, SKY_BOX, SKY_DOME, SKY_PLANE,
    FIRST_CUSTOM = 0x8000
};
enum Flag : uint16_t { USER_DATA = 1, EXTENSION = 2, LOOK = 4, SUBMESH_MATERIALS = 4, TRACK = 8, ANIMATIONS = 16 };
enum ValueType : uint8_t { BOOL, INTEGER, FLOAT, TEXT };
enum LightType : uint8_t { POINT, SPOT, DIRECTIONAL, RECT };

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
    void skipElement() {
        for (uint64_t pending = 1; pending; --pending) {
            text(), text(), text();
            for (auto count = get<uint32_t>(); count; --count) text(), text();
            pending += get<uint32_t>();
        }
    }

    std::string_view mFile;
    size_t mAt = 0, mEnd;
    std::vector<String> mStrings;
};

/// Goes through the file twice, first with no scene, so that nothing is created from one that is damaged.
class Loader : Reader {
public:
    Loader(std::string_view file, const LoadOptions& options) : Reader(file), mOptions(options) {}

    Loaded load(SceneNode* root) {
        const size_t start = mAt;
        for (SceneNode* target : {static_cast<SceneNode*>(nullptr), root}) {
            mAt = start;
            mScene = target ? target->getCreator() : nullptr;
            for (auto count = get<uint32_t>(); count; --count) property();
            tree(target);
            require(mAt == mEnd, "there are bytes after the tree");
        }
        for (const Tracker& each : mTrackers) {
            SceneNode* target = each.name == mRootName ? root : mScene->getSceneNode(each.name, false);
            if (target && target != each.node) each.node->setAutoTracking(true, target, each.direction, each.offset);
        }
        return mLoaded;
    }

private:
    struct Tracker {
        SceneNode* node;
        String name;
        Vector3 offset, direction;
    };

    void property() {
        const auto type = get<uint16_t>();
        get<uint16_t>();
        record([&] {
            if (type == AMBIENT) {
                const ColourValue ambient = colour();
                if (mScene) mScene->setAmbientLight(ambient);
            } else if (type == BACKGROUND) {
                mLoaded.background = colour();
            } else if (type == FOG) {
                const auto mode = FogMode(choice(4));
                const ColourValue tint = colour();
                const Real density = real(), start = real(), end = real();
                if (mScene) mScene->setFog(mode, tint, density, start, end);
            } else if (type == SKY_BOX || type == SKY_DOME || type == SKY_PLANE) {
                sky(type);
            }
        });
    }

    void sky(uint16_t type) {
        const String& material = text();
        const bool shown = flag() && mScene, first = flag();
        const Real distance = real();
        const String group = shown ? groupOf(material) : BLANKSTRING;
        if (type == SKY_PLANE) {
            Plane plane;
            plane.normal = vector();
            plane.d = distance;
            const Real scale = real(), tiling = real(), bow = real();
            const int segments = bow > 0 ? 16 : 1;  // a single quad cannot bow
            if (shown) mScene->setSkyPlane(true, plane, material, scale, tiling, first, bow, segments, segments, group);
        } else if (const Quaternion turn = rotation(); type == SKY_DOME) {
            const Real curvature = real(), tiling = real();
            if (shown) mScene->setSkyDome(true, material, curvature, tiling, distance, first, turn, 16, 16, -1, group);
        } else if (shown) {
            mScene->setSkyBox(true, material, distance, first, turn, group);
        }
    }

    /// Skies and planes make meshes, and those need a real group.
    String groupOf(const String& material) const {
        const MaterialPtr found = MaterialManager::getSingleton().getByName(material, mOptions.group);
        return found ? found->getGroup() : RGN_DEFAULT;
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
        const String& name = text();
        const Vector3 position = vector();
        const Quaternion turn = rotation();
        const Vector3 scale = vector();
        const auto objects = get<uint32_t>(), children = get<uint32_t>();
        SceneNode* made = parent;
        if (isRoot) mRootName = name;
        else if (parent) made = name.empty() ? parent->createChildSceneNode() : parent->createChildSceneNode(name);
        // A root with no transform leaves the node that it is loaded under where the game put it.
        if (made && (!isRoot || position != Vector3::ZERO || turn != Quaternion::IDENTITY || scale != Vector3(1))) {
            made->setPosition(position);
            made->setOrientation(turn);
            made->setScale(scale);
            made->setInitialState();
        }
        if (flags & USER_DATA) userData(made ? &made->getUserObjectBindings() : nullptr);
        if (flags & EXTENSION) skipElement();
        if (flags & LOOK) target(made);  // the node's rotation has the turn already
        if (flags & TRACK) {
            const Tracker tracker = target(made);
            if (made && !tracker.name.empty()) mTrackers.push_back(tracker);
        }
        for (auto count = flags & ANIMATIONS ? get<uint32_t>() : 0; count; --count) animation(made);
        for (auto count = objects; count; --count) object(made);
        return {made, children};
    }

    Tracker target(SceneNode* node) {
        Tracker read{node, text(), vector(), vector()};
        choice(3);
        return read;
    }

    void userData(UserObjectBindings* owner) {
        for (auto count = get<uint32_t>(); count; --count) {
            const String& key = text();
            const auto set = [&](const auto& value) {
                if (owner) owner->setUserAny(key, Any(value));
            };
            const uint8_t type = choice(4);
            if (type == BOOL) set(flag());
            else if (type == FLOAT) set(real());
            else if (type == TEXT) set(text());
            else if (const auto number = get<int64_t>(); number == int(number)) set(int(number));
            else set(number);
        }
    }

    void animation(SceneNode* node) {
        const String& name = text();
        const Real length = real();
        const bool spline = flag(), spherical = flag(), enabled = flag(), loops = flag();
        NodeAnimationTrack* track = nullptr;
        if (node) {
            Animation*& made = mAnimations[name];  // the tracks of several nodes may share a name
            if (!made) {
                made = mScene->createAnimation(name, length);
                made->setInterpolationMode(spline ? Animation::IM_SPLINE : Animation::IM_LINEAR);
                made->setRotationInterpolationMode(spherical ? Animation::RIM_SPHERICAL : Animation::RIM_LINEAR);
                AnimationState* state = mScene->createAnimationState(name);
                state->setEnabled(enabled);
                state->setLoop(loops);
            }
            track = made->createNodeTrack(made->getNumNodeTracks(), node);
        }
        for (auto count = get<uint32_t>(); count; --count) {
            const Real time = real();
            const Vector3 offset = vector();
            const Quaternion turn = rotation();
            const Vector3 scale = vector();
            if (flag()) skipElement();
            if (!track) continue;
            TransformKeyFrame* key = track->createNodeKeyFrame(time);
            key->setTranslate(offset);
            key->setRotation(turn);
            key->setScale(scale);
        }
        if (flag()) skipElement();
    }

    void object(SceneNode* node) {
        const auto type = get<uint16_t>(), flags = get<uint16_t>();
        record([&] {
            const String& name = text();
            MovableObject* made = nullptr;
            if (type == ENTITY) made = entity(name);
            else if (type == LIGHT) made = light(name);
            else if (type == CAMERA) made = camera(name);
            else if (type == BILLBOARD_SET) made = billboardSet(name);
            else if (type == PARTICLE_SYSTEM) made = particleSystem(name);
            else if (type == PLANE) made = plane(name);
            else if (type >= FIRST_CUSTOM) made = custom(type, name, node);
            else return;
            if (made && !made->isAttached()) node->attachObject(made);
            if (flags & USER_DATA) userData(made ? &made->getUserObjectBindings() : nullptr);
            if (flags & EXTENSION) skipElement();
            if (flags & SUBMESH_MATERIALS && type == ENTITY) submeshMaterials(static_cast<Entity*>(made));
        });
    }

    Entity* entity(const String& name) {
        const String &mesh = text(), &material = text();
        const bool shadows = flag(), visible = flag();
        if (!mScene) return nullptr;
        Entity* made = mScene->createEntity(orNew(name), mesh, mOptions.group);
        if (!material.empty()) made->setMaterialName(material, mOptions.group);
        made->setCastShadows(shadows);
        made->setVisible(visible);
        return made;
    }

    void submeshMaterials(Entity* owner) {
        text();
        for (auto count = get<uint32_t>(); count; --count) {
            const auto index = get<uint32_t>();
            const String& material = text();
            if (owner && index < owner->getNumSubEntities() && !material.empty())
                owner->getSubEntity(index)->setMaterialName(material, mOptions.group);
        }
    }

    Light* light(const String& name) {
        const uint8_t type = choice(4);
        const bool shadows = flag(), visible = flag();
        const ColourValue diffuse = colour(), specular = colour();
        const Real power = real(), range = real(), constant = real(), linear = real(), quadratic = real();
        const Real inner = real(), outer = real(), falloff = real();
        [[maybe_unused]] const Real width = real(), height = real();
        if (!mScene) return nullptr;
        Light* made = mScene->createLight(orNew(name));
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
        return made;
    }

    Camera* camera(const String& name) {
        const bool orthographic = flag();
        const Real fov = real(), aspect = real(), nearClip = real(), farClip = real(), height = real();
        require(nearClip > 0, "a camera's near distance is not above zero");
        if (!mScene) return nullptr;
        Camera* made = mScene->createCamera(orNew(name));
        made->setProjectionType(orthographic ? PT_ORTHOGRAPHIC : PT_PERSPECTIVE);
        made->setFOVy(Radian(fov));
        made->setAspectRatio(aspect);
        made->setNearClipDistance(nearClip);
        made->setFarClipDistance(farClip);
        if (height > 0) made->setOrthoWindowHeight(height);
        return made;
    }

    BillboardSet* billboardSet(const String& name) {
        const String& material = text();
        const Real width = real(), height = real();
        const uint8_t type = choice(5), origin = choice(9);
        const auto count = get<uint32_t>();
        BillboardSet* made = mScene ? mScene->createBillboardSet(orNew(name), std::max(count, 1u)) : nullptr;
        if (made) {
            // Unlike an entity, a billboard set throws at a missing material.
            const MaterialPtr found = MaterialManager::getSingleton().getByName(material, mOptions.group);
            if (found) made->setMaterial(found);
            else if (!material.empty()) LogManager::getSingleton().logError("bscene: no material " + material);
            made->setDefaultDimensions(width, height);
            made->setBillboardType(BillboardType(type));
            made->setBillboardOrigin(BillboardOrigin(origin));
        }
        for (auto left = count; left; --left) {
            const Vector3 position = vector();
            const Real turn = real();
            const ColourValue tint = colour();
            Billboard* billboard = made ? made->createBillboard(position, tint) : nullptr;
            if (billboard) billboard->setRotation(Radian(turn));
            if (flag()) {
                const Real ownWidth = real(), ownHeight = real();
                if (billboard) billboard->setDimensions(ownWidth, ownHeight);
            }
            if (flag()) skipElement();
        }
        return made;
    }

    ParticleSystem* particleSystem(const String& name) {
        const String& pattern = text();
        return mScene ? mScene->createParticleSystem(orNew(name), pattern) : nullptr;
    }

    Entity* plane(const String& name) {
        const String& material = text();
        const Vector3 normal = vector(), up = vector();
        const Real distance = real(), width = real(), height = real();
        const auto columns = get<uint32_t>(), rows = get<uint32_t>(), uvSets = get<uint32_t>();
        const Real uTile = real(), vTile = real();
        const bool normals = flag();
        require(columns && rows && uint64_t(columns) * rows < 1 << 24 && uvSets <= OGRE_MAX_TEXTURE_COORD_SETS,
                "a plane's segments or UV sets are out of range");
        if (!mScene) return nullptr;
        const String entityName = orNew(name);
        const MeshPtr mesh = MeshManager::getSingleton().createPlane(
            newName(entityName + "_plane"), groupOf(material), Plane(normal, distance), width, height, int(columns),
            int(rows), normals, uint16_t(uvSets), uTile, vTile, up);
        Entity* made = mScene->createEntity(entityName, mesh);
        if (!material.empty()) made->setMaterialName(material, mOptions.group);
        return made;
    }

    MovableObject* custom(uint16_t type, const String& name, SceneNode* node) {
        const std::string_view bytes = take(get<uint32_t>());
        return node && mOptions.createCustom ? mOptions.createCustom({type, name, std::string(bytes)}, *node) : nullptr;
    }

    static String newName(const String& start) {
        static unsigned count = 0;
        return start + std::to_string(++count);
    }
    static String orNew(const String& name) { return name.empty() ? newName("bscene/") : name; }

    const LoadOptions& mOptions;
    SceneManager* mScene = nullptr;
    String mRootName;
    std::vector<Tracker> mTrackers;
    std::unordered_map<String, Animation*> mAnimations;
    Loaded mLoaded;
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

    void save(SceneNode* root) {
        mScene = root->getCreator();
        for (const auto& named : mScene->getAnimations())
            for (const auto& track : named.second->_getNodeTrackList())
                mTracks[track.second->getAssociatedNode()].push_back(track.second);
        properties();
        std::vector<SceneNode*> pending{root};
        while (!pending.empty()) {
            SceneNode* next = pending.back();
            pending.pop_back();
            node(*next, next == root ? BLANKSTRING : next->getName());
            for (auto number = next->getChildren().size(); number--;)
                pending.push_back(static_cast<SceneNode*>(next->getChildren()[number]));
        }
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
    }

private:
    void properties() {
        const bool hasFog = mScene->getFogMode() != FOG_NONE;
        put(uint32_t(1 + hasFog));
        record(AMBIENT, [&] { return put(mScene->getAmbientLight()), 0; });
        if (hasFog) record(FOG, [&] {
            put(uint8_t(mScene->getFogMode()), mScene->getFogColour());
            return put(mScene->getFogDensity(), mScene->getFogStart(), mScene->getFogEnd()), 0;
        });
    }

    void node(SceneNode& saved, const String& name) {
        std::vector<MovableObject*> own, posed;
        for (MovableObject* each : saved.getAttachedObjects()) (ownPose(*each) ? posed : own).push_back(each);
        const auto tracks = mTracks.find(&saved);
        const size_t start = mBody.size();
        put(uint16_t(NODE), uint16_t(0), name);
        // Keyframes count from the initial state, wherever an animation has taken the node since.
        if (tracks != mTracks.end() && (hasInitialState(saved) || isPlaying(tracks->second)))
            put(saved.getInitialPosition(), saved.getInitialOrientation(), saved.getInitialScale());
        else put(saved.getPosition(), saved.getOrientation(), saved.getScale());
        put(uint32_t(own.size()), uint32_t(saved.getChildren().size() + posed.size()));
        uint16_t flags = userData(saved.getUserObjectBindings());
        if (const SceneNode* target = saved.getAutoTrackTarget(); target && !target->getName().empty()) {
            flags |= TRACK;
            put(target->getName(), saved.getAutoTrackOffset(), saved.getAutoTrackLocalDirection(), uint8_t(1));
        }
        if (tracks != mTracks.end()) {
            flags |= ANIMATIONS;
            put(uint32_t(tracks->second.size()));
            for (const NodeAnimationTrack* track : tracks->second) animation(*track);
        }
        patch(mBody, start + 2, flags);
        for (MovableObject* each : own) object(*each);
        for (MovableObject* each : posed) {
            const auto [position, turn] = *ownPose(*each);
            put(uint16_t(NODE), uint16_t(0), BLANKSTRING, position, turn, Vector3(1), uint32_t(1), uint32_t(0));
            object(*each);
        }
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

    static bool hasInitialState(const Node& saved) {
        return saved.getInitialPosition() != Vector3::ZERO || saved.getInitialOrientation() != Quaternion::IDENTITY ||
               saved.getInitialScale() != Vector3(1);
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

    void animation(const NodeAnimationTrack& track) {
        const Animation& whole = *track.getParent();
        const AnimationState* state = stateOf(track);
        put(whole.getName(), whole.getLength(), whole.getInterpolationMode() == Animation::IM_SPLINE);
        put(whole.getRotationInterpolationMode() == Animation::RIM_SPHERICAL);
        put(state && state->getEnabled(), state && state->getLoop(), uint32_t(track.getNumKeyFrames()));
        for (uint16_t number = 0; number < track.getNumKeyFrames(); ++number) {
            const TransformKeyFrame& key = *track.getNodeKeyFrame(number);
            put(key.getTime(), key.getTranslate(), key.getRotation(), key.getScale(), false);
        }
        put(false);
    }

    /// Returns the flag that says whether anything was written.
    uint16_t userData(const UserObjectBindings& owner) {
        const size_t start = mBody.size();
        uint32_t count = 0;
        put(count);
        for (const String& key : mOptions.userKeys) {
            const Any& value = owner.getUserAny(key);
            if (!value.has_value()) continue;
            if (auto* truth = any_cast<bool>(&value)) put(key, uint8_t(BOOL), *truth);
            else if (auto* number = any_cast<int>(&value)) put(key, uint8_t(INTEGER), int64_t(*number));
            else if (auto* wide = any_cast<int64_t>(&value)) put(key, uint8_t(INTEGER), *wide);
            else if (auto* real = any_cast<Real>(&value)) put(key, uint8_t(FLOAT), *real);
            else if (auto* text = any_cast<String>(&value)) put(key, uint8_t(TEXT), *text);
            else throw Error("the user data '" + key + "' is no bool, int, int64_t, Real or String");
            ++count;
        }
        if (count) patch(mBody, start, count);
        else mBody.resize(start);
        return count ? USER_DATA : 0;
    }

    void object(MovableObject& saved) {
        const auto withName = [&](uint16_t type, const String& name, auto fields) {
            record(type, [&] {
                put(name);
                fields();
                const uint16_t flags = userData(saved.getUserObjectBindings());
                return flags | (type == ENTITY ? submeshMaterials(static_cast<Entity&>(saved)) : 0);
            });
        };
        const auto as = [&](uint16_t type, auto fields) { withName(type, saved.getName(), fields); };
        if (const auto own = mOptions.describeCustom ? mOptions.describeCustom(saved) : std::nullopt) {
            if (own->type < FIRST_CUSTOM) throw Error("a game's own types start at 0x8000");
            withName(own->type, own->name, [&] { put(uint32_t(own->bytes.size())), mBody += own->bytes; });
        } else if (auto* model = dynamic_cast<Entity*>(&saved)) as(ENTITY, [&] { entity(*model); });
        else if (auto* lamp = dynamic_cast<Light*>(&saved)) as(LIGHT, [&] { light(*lamp); });
        else if (auto* eye = dynamic_cast<Camera*>(&saved)) as(CAMERA, [&] { camera(*eye); });
        else if (auto* set = dynamic_cast<BillboardSet*>(&saved)) as(BILLBOARD_SET, [&] { billboardSet(*set); });
        else as(UNKNOWN, [&] { put(saved.getMovableType()); });
    }

    /// Empty if it has the material of its submesh.
    static const String& ownMaterial(SubEntity* part) {
        const MaterialPtr& given = part->getSubMesh()->getMaterial();
        const MaterialPtr usual = given ? given : MaterialManager::getSingleton().getDefaultMaterial();
        return part->getMaterial() == usual ? BLANKSTRING : part->getMaterialName();
    }
    /// Empty unless all its parts were given one material.
    static const String& wholeMaterial(const Entity& saved) {
        const auto& parts = saved.getSubEntities();
        const auto differ = [](SubEntity* a, SubEntity* b) { return a->getMaterial() != b->getMaterial(); };
        if (std::adjacent_find(parts.begin(), parts.end(), differ) != parts.end()) return BLANKSTRING;
        const auto isChanged = [](SubEntity* part) { return !ownMaterial(part).empty(); };
        const auto changed = std::find_if(parts.begin(), parts.end(), isChanged);
        return changed == parts.end() ? BLANKSTRING : ownMaterial(*changed);
    }

    void entity(const Entity& saved) {
        put(meshName(*saved.getMesh()), wholeMaterial(saved));
        put(saved.MovableObject::getCastShadows(), saved.getVisible());
    }

    uint16_t submeshMaterials(const Entity& saved) {
        std::vector<uint32_t> changed;
        for (uint32_t index = 0; index < saved.getNumSubEntities(); ++index)
            if (!ownMaterial(saved.getSubEntity(index)).empty()) changed.push_back(index);
        if (changed.empty() || !wholeMaterial(saved).empty()) return 0;
        put(BLANKSTRING, uint32_t(changed.size()));
        for (uint32_t index : changed) put(index, ownMaterial(saved.getSubEntity(index)));
        return SUBMESH_MATERIALS;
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
        const auto type = saved.getType();
        Real width = 0, height = 0;
#if OGRE_VERSION_MAJOR >= 14
        if (type == Light::LT_RECTLIGHT) width = saved.getSourceSize()[0], height = saved.getSourceSize()[1];
#endif
        put(uint8_t(type == Light::LT_POINT ? POINT : type == Light::LT_SPOTLIGHT ? SPOT
                    : type == Light::LT_DIRECTIONAL ? DIRECTIONAL : RECT));
        put(saved.getCastShadows(), saved.getVisible(), saved.getDiffuseColour(), saved.getSpecularColour());
        put(saved.getPowerScale(), saved.getAttenuationRange(), saved.getAttenuationConstant());
        put(saved.getAttenuationLinear(), saved.getAttenuationQuadric(), saved.getSpotlightInnerAngle());
        put(saved.getSpotlightOuterAngle(), saved.getSpotlightFalloff(), width, height);
    }

    void camera(const Camera& saved) {
        const bool orthographic = saved.getProjectionType() == PT_ORTHOGRAPHIC;
        put(orthographic, saved.getFOVy(), saved.getAspectRatio(), saved.getNearClipDistance());
        put(saved.getFarClipDistance(), orthographic ? saved.getOrthoWindowHeight() : Real(0));
    }

    void billboardSet(const BillboardSet& saved) {
        put(saved.getMaterialName(), saved.getDefaultWidth(), saved.getDefaultHeight());
        put(uint8_t(saved.getBillboardType()), uint8_t(saved.getBillboardOrigin()), uint32_t(saved.getNumBillboards()));
        for (int number = 0; number < int(saved.getNumBillboards()); ++number) {
            const Billboard& each = *saved.getBillboard(unsigned(number));
            put(each.getPosition(), each.getRotation(), each.getColour(), each.hasOwnDimensions());
            if (each.hasOwnDimensions()) put(each.getOwnWidth(), each.getOwnHeight());
            put(false);
        }
    }

    std::filesystem::path mPath;
    const SaveOptions& mOptions;
    SceneManager* mScene = nullptr;
    std::unordered_map<const Node*, std::vector<NodeAnimationTrack*>> mTracks;
    std::unordered_map<const Mesh*, String> mMeshFiles;
};

}  // namespace detail

/// Creates the scene in these bytes under `root`. A damaged file throws Error before anything is created.
inline Loaded loadBytes(std::string_view file, Ogre::SceneNode* root, const LoadOptions& options = {}) {
    return detail::Loader(file, options).load(root);
}

/// The same for a file in OGRE's resource locations.
inline Loaded load(const Ogre::String& name, Ogre::SceneNode* root, const LoadOptions& options = {}) {
    const auto stream = Ogre::ResourceGroupManager::getSingleton().openResource(name, options.group);
    Ogre::MemoryDataStream bytes(stream);
    try {
        return loadBytes({reinterpret_cast<const char*>(bytes.getPtr()), bytes.size()}, root, options);
    } catch (const Error& error) {
        throw Error(name + ": " + error.what());
    }
}

/// Saves `root` and all under it, with the ambient light and fog. Meshes made at run time are written beside it.
inline void save(Ogre::SceneNode* root, const std::filesystem::path& path, const SaveOptions& options = {}) {
    detail::Saver(path, options).save(root);
}

}  // namespace bscene
