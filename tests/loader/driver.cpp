// Runs bscene.h in a live OGRE for the tests and the benchmark. Each line of output is a key, a tab and a value.
//
//     driver FOLDER show FILE       what OGRE holds after loading
//     driver FOLDER resave FILE OUT load and save, with no options
//     driver FOLDER custom FILE OUT the same with a game's own types and keys, while the animations play
//     driver FOLDER twice FILE OUT  load it under two prefixes, and save both
//     driver FOLDER codec FILE OUT  loadChildren and saveChildren
//     driver FOLDER change FILE OUT load it, change it as an editor would, and save it
//     driver FOLDER build OUT       save a scene that is made with OGRE's calls
//     driver FOLDER edit OUT        save a scene that is made with the header's calls for editors
//     driver FOLDER try FILE...     whether each loads, and how many things it leaves behind
//     driver FOLDER time STEM       CPU seconds for STEM.bscene, STEM.scene and a plain loop
#include "bscene.h"

#if OGRE_VERSION_MAJOR >= 14
#include "no_gpu.h"
#endif

#include <OgreDotSceneLoader.h>

#include <ctime>
#include <iostream>

using namespace Ogre;

namespace {

const std::vector<String> USER_KEYS{"flag", "count", "big", "weight", "label"};
constexpr uint16_t TRIGGER = 0x8001;

template <class... Values> void say(const String& key, const Values&... values) {
    std::cout << key << '\t';
    ((std::cout << values << ' '), ...);
    std::cout << '\n';
}

template <class Value> String str(const Value& value) { return StringConverter::toString(value); }

void showUserData(const String& owner, const UserObjectBindings& data) {
    for (const String& key : USER_KEYS) {
        const Any& value = data.getUserAny(key);
        if (!value.has_value()) continue;
        if (auto* truth = any_cast<bool>(&value)) say(owner + "." + key, "bool", *truth);
        if (auto* number = any_cast<int>(&value)) say(owner + "." + key, "int", *number);
        if (auto* wide = any_cast<int64_t>(&value)) say(owner + "." + key, "int64", *wide);
        if (auto* real = any_cast<Real>(&value)) say(owner + "." + key, "real", *real);
        if (auto* text = any_cast<String>(&value)) say(owner + "." + key, "string", *text);
    }
}

template <class Owner> void showExtension(const Owner& owner) {
    const bscene::Extension own = bscene::extensionOf(&owner);
    if (own) say(owner.getName() + ".extension", own->attribute("id"), own->child("physics")->children.at(0).tag);
}

void showObject(MovableObject& object) {
    const String& name = object.getName();
    say(name, object.getMovableType(), object.getParentNode()->getName());
    showUserData(name, object.getUserObjectBindings());
    showExtension(object);
    if (auto* entity = dynamic_cast<Entity*>(&object)) {
        for (size_t index = 0; index < entity->getNumSubEntities(); ++index)
            say(name + ".material" + std::to_string(index), entity->getSubEntity(index)->getMaterialName());
        say(name + ".size", str(entity->getBoundingBox().getSize()));
    }
    if (auto* light = dynamic_cast<Light*>(&object)) say(name + ".direction", str(light->getDerivedDirection()));
    if (auto* camera = dynamic_cast<Camera*>(&object)) say(name + ".direction", str(camera->getDerivedDirection()));
    if (auto* system = dynamic_cast<ParticleSystem*>(&object)) say(name + ".quota", system->getParticleQuota());
}

void showNode(SceneNode& node) {
    say(node.getName() + ".world", str(node._getDerivedPosition()));
    showUserData(node.getName(), node.getUserObjectBindings());
    showExtension(node);
    for (const String& key : bscene::userKeysOf(&node)) say(node.getName() + ".has " + key, "yes");
    if (node.getAutoTrackTarget()) say(node.getName() + ".tracks", node.getAutoTrackTarget()->getName());
    for (MovableObject* object : node.getAttachedObjects()) showObject(*object);
    for (Node* child : node.getChildren()) showNode(*static_cast<SceneNode*>(child));
}

void playTo(SceneManager& scene, Real time) {
    for (const auto& named : scene.getAnimationStates()) named.second->setTimePosition(time);
    scene._applySceneAnimations();
    scene.getRootSceneNode()->_update(true, true);
}

bscene::Loaded loadWithTriggers(SceneManager& scene, const String& name) {
    bscene::LoadOptions options;
    options.createCustom = [&](const bscene::Custom& record, SceneNode&) -> MovableObject* {
        if (record.type != TRIGGER) return nullptr;
        MovableObject* made = scene.createManualObject(record.name);
        made->getUserObjectBindings().setUserAny(Any(record.bytes));
        say(record.name + ".bytes", record.bytes);
        return made;
    };
    return bscene::load(name, scene.getRootSceneNode(), options);
}

void saveWithTriggers(SceneManager& scene, const String& path) {
    bscene::SaveOptions options;
    options.userKeys = USER_KEYS;
    options.describeCustom = [](const MovableObject& object) -> std::optional<bscene::Custom> {
        const Any& bytes = object.getUserObjectBindings().getUserAny();
        if (!bytes.has_value()) return {};
        return bscene::Custom{TRIGGER, object.getName(), any_cast<String>(bytes)};
    };
    playTo(scene, 1);
    bscene::save(scene.getRootSceneNode(), path, options);
}

void show(SceneManager& scene, const String& name) {
    const bscene::Loaded loaded = loadWithTriggers(scene, name);
    if (loaded.background) say("background", str(*loaded.background));
    if (loaded.extension) say("author", loaded.extension->attribute("author"));
    say("ambient", str(scene.getAmbientLight()));
    say("fog", int(scene.getFogMode()), scene.getFogStart(), scene.getFogEnd());
    if (scene.isSkyBoxEnabled()) say("sky box", scene.getSkyBoxGenParameters().skyBoxDistance);
    if (scene.isSkyDomeEnabled()) say("sky dome", scene.getSkyDomeGenParameters().skyDomeCurvature);
    if (scene.isSkyPlaneEnabled()) say("sky plane", scene.getSkyPlaneGenParameters().skyPlaneScale);
    playTo(scene, 1);
    showNode(*scene.getRootSceneNode());
}

void save(SceneManager& scene, const String& path) {
    const bscene::Saved saved = bscene::save(scene.getRootSceneNode(), path);
    for (const MovableObject* each : saved.unknown) say("unknown " + each->getName(), each->getMovableType());
    if (saved.unknownSky) say("unknown sky", "yes");
}

void loadTwice(SceneManager& scene, const String& name) {
    bscene::LoadOptions options;
    for (const char* prefix : {"a_", "b_"}) {
        options.prefix = prefix;
        bscene::load(name, scene.getRootSceneNode(), options);
    }
}

void throughCodec([[maybe_unused]] SceneManager& scene, [[maybe_unused]] const String& name,
                  [[maybe_unused]] const String& path) {
    say("registered", bscene::registerCodec() && bscene::registerCodec());
#if OGRE_VERSION_MAJOR >= 13
    scene.getRootSceneNode()->loadChildren(name);
    scene.getRootSceneNode()->saveChildren(path);
#endif
}

void change(SceneManager& scene) {
    scene.getSceneNode("stand")->getUserObjectBindings().setUserAny("count", Any(4));
    scene.getSceneNode("stand")->getUserObjectBindings().eraseUserAny("label");
    scene.getSceneNode("looker")->yaw(Degree(90));
    scene.getEntity("same")->setMaterialName("Red");
    scene.getEntity("floor")->setVisible(false);
    scene.getBillboardSet("motes")->getBillboard(0)->setColour(ColourValue::Blue);
    scene.setSkyPlane(false, {}, "");
    scene.setSkyBox(false, "");
    scene.setSkyDome(true, "Blue");
}

void edit(SceneManager& scene) {
    SceneNode* root = scene.getRootSceneNode();
    SceneNode* yard = root->createChildSceneNode("yard", Vector3(10, 0, 0));
    bscene::setSky(&scene, {bscene::Sky::Dome, "Red", 900});
    bscene::setSky(&scene, {bscene::Sky::Box, "Sky", 700});
    bscene::setBackground(&scene, ColourValue::Red);
    bscene::setSceneExtension(root, {"scene", {}, {{"zone", {{"size", "3"}}}}});
    bscene::setExtension(yard, {"node", {{"id", "7"}}});
    bscene::setUserData(yard, "team", "red");
    bscene::setUserData(yard, "speed", 1.5);
    bscene::setUserData(yard, "lives", 3u);
    bscene::setUserData(yard, "open", true);
    bscene::setLookTarget(root->createChildSceneNode("looker"), {"yard"});
    yard->attachObject(bscene::createParticleSystem(&scene, "smoke", "Smoke"));
    yard->attachObject(bscene::createPlane(&scene, "floor", {100, 50}));
    yard->attachObject(scene.createParticleSystem("plain smoke", "Smoke"));
}

void build(SceneManager& scene) {
    ManualObject* shape = scene.createManualObject("shape");
    shape->begin("BaseWhite");
    for (const Vector3& corner : {Vector3(0, 0, 0), Vector3(3, 0, 0), Vector3(0, 4, 0)}) shape->position(corner);
    shape->triangle(0, 1, 2);
    shape->end();
    SceneNode* first = scene.getRootSceneNode()->createChildSceneNode("first", Vector3(1, 2, 3));
    SceneNode* second = first->createChildSceneNode("second");
    first->attachObject(shape);
    first->attachObject(scene.createEntity("made", shape->convertToMesh("../run time")));
    first->attachObject(scene.createEntity("cube", SceneManager::PT_CUBE));
    Light* sun = scene.createLight("sun");
    sun->setType(Light::LT_DIRECTIONAL);
#ifdef BSCENE_OWN_POSES
    sun->setDirection(Vector3::NEGATIVE_UNIT_Y);
#endif
    first->attachObject(sun);
    Animation* both = scene.createAnimation("both", 2);
    both->createNodeTrack(0, first)->createNodeKeyFrame(0)->setTranslate(Vector3(0, 1, 0));
    both->createNodeTrack(1, second)->createNodeKeyFrame(0)->setTranslate(Vector3(0, 2, 0));
}

/// All that a load can leave behind.
size_t countThings(SceneManager& scene) {
    const SceneNode& root = *scene.getRootSceneNode();
    size_t count = root.getChildren().size() + scene.getCameras().size() + scene.getAnimations().size();
    for (const char* type : {"Entity", "Light", "BillboardSet", "ParticleSystem", "ManualObject"})
        count += scene.getMovableObjects(type).size();
    count += scene.getAnimationStates().size() + scene.hasSceneNode("lift") + bscene::userKeysOf(&root).size();
    return count + (root.getPosition() != Vector3::ZERO) + (scene.getFogMode() != FOG_NONE);
}

void attempt(const String& name) {
    SceneManager& scene = *Root::getSingleton().createSceneManager();
    scene.getRootSceneNode()->createChildSceneNode("earlier");
    String outcome = "loaded";
    try {
        loadWithTriggers(scene, name);
    } catch (const bscene::Error& error) {
        outcome = String("refused ") + error.what();
    } catch (const Exception&) {
        outcome = "thrown";
    }
    say(name, countThings(scene) - 1, outcome);
    Root::getSingleton().destroySceneManager(&scene);
}

/// The best of a few runs, each in a scene manager of its own.
void timeAll(Root& root, const String& stem) {
    struct Placed {
        String node, entity;
        Vector3 position, scale;
        Quaternion turn;
    };
    std::vector<Placed> placed;
    const std::map<String, std::function<void(SceneManager&)>> ways{
        {"header", [&](SceneManager& scene) { bscene::load(stem + ".bscene", scene.getRootSceneNode()); }},
        {"loop", [&](SceneManager& scene) {
             for (const Placed& each : placed) {
                 SceneNode* node = scene.getRootSceneNode()->createChildSceneNode(each.node, each.position, each.turn);
                 node->setScale(each.scale);
                 node->attachObject(scene.createEntity(each.entity, "cube.mesh"));
             }
         }},
        {"plugin", [&](SceneManager& scene) {
             auto stream = ResourceGroupManager::getSingleton().openResource(stem + ".scene");
             DotSceneLoader().load(stream, RGN_DEFAULT, scene.getRootSceneNode());
         }}};
    std::map<String, double> best;
    for (int round = 0; round < 3; ++round) {
        for (const auto& [name, way] : ways) {
            // Never destroyed: taking a large flat scene down takes OGRE quadratic time.
            SceneManager& scene = *root.createSceneManager();
            const std::clock_t start = std::clock();
            way(scene);
            const double seconds = double(std::clock() - start) / CLOCKS_PER_SEC;
            best[name] = round ? std::min(best[name], seconds) : seconds;
            const auto& nodes = scene.getRootSceneNode()->getChildren();
            for (size_t number = placed.size(); number < nodes.size(); ++number) {
                auto& node = *static_cast<SceneNode*>(nodes[number]);
                const String& entity = node.getAttachedObjects().at(0)->getName();
                placed.push_back({node.getName(), entity, node.getPosition(), node.getScale(), node.getOrientation()});
            }
            if (nodes.size() != placed.size()) throw std::runtime_error(name + " made too few nodes");
        }
    }
    for (const auto& [name, seconds] : best) say(name, seconds);
}

Root& startEngine(const String& folder) {
    (new LogManager)->createLog("", true, false, true);
    Root& root = *new Root("", "", "");
    root.loadPlugin(PLUGIN_FOLDER "/Codec_STBI");
    root.loadPlugin(PLUGIN_FOLDER "/Plugin_ParticleFX");
#if OGRE_VERSION_MAJOR >= 14
    no_gpu::start(root);
#else
    root.loadPlugin(PLUGIN_FOLDER "/RenderSystem_GL");
    root.setRenderSystem(root.getAvailableRenderers().at(0));
    root.initialise(false);
    root.createRenderWindow("driver", 16, 16, false);
#endif
    ResourceGroupManager::getSingleton().addResourceLocation(folder, "FileSystem");
    ResourceGroupManager::getSingleton().initialiseAllResourceGroups();
    // OGRE picks a mesh's reader by its suffix, so no file can stand in for a mesh with another.
    const auto misnamed = ResourceGroupManager::getSingleton().findResourceNames(RGN_DEFAULT, "*.meshxml");
    for (const String& name : *misnamed) MeshManager::getSingleton().load("Prefab_Cube", RGN_INTERNAL)->clone(name);
    return root;
}

}  // namespace

int main(int argc, char** argv) {
    const std::vector<String> words(argv + 1, argv + argc);
    Root& root = startEngine(words.at(0));
    SceneManager& scene = *root.createSceneManager();
    const String& command = words.at(1);
    if (command == "show") show(scene, words.at(2));
    if (command == "resave" || command == "change") bscene::load(words.at(2), scene.getRootSceneNode());
    if (command == "change") change(scene);
    if (command == "twice") loadTwice(scene, words.at(2));
    if (command == "build") build(scene);
    if (command == "edit") edit(scene);
    if (std::set<String>{"resave", "change", "twice", "build", "edit"}.count(command)) save(scene, words.back());
    if (command == "custom") loadWithTriggers(scene, words.at(2)), saveWithTriggers(scene, words.at(3));
    if (command == "codec") throughCodec(scene, words.at(2), words.at(3));
    if (command == "time") timeAll(root, words.at(2));
    for (size_t number = 2; command == "try" && number < words.size(); ++number) attempt(words[number]);
    std::cout.flush();
    std::_Exit(0);
}
